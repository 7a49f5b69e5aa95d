import { array, bool, f32, i32, i64, NUMERIC, sequence, valuesOf } from '../support/arrays.js';
import { EXACT } from '../support/close.js';
import { onnxType } from '../support/onnx-model.js';
import { testOperator } from '../support/onnx-operator.js';

const DTYPES = [...NUMERIC, 'bool'];

function expectCast(input, result) {
  testOperator(
    'Cast',
    [input],
    { to: onnxType(result.dtype) },
    { expected: [result], tolerance: EXACT },
  );
}

const bits = (dtype, patterns) => ({ ...array('uint16', patterns), dtype });

describe.each(DTYPES)('Cast from %s', (from) => {
  for (const to of DTYPES) {
    const values = sequence(21, (index) => (from === 'bool' ? index % 2 : index * 6));
    expectCast(array(from, values), array(to, to === 'bool' ? values.map(Boolean) : values));
  }
});

describe('floats truncate toward zero', () => {
  for (const to of ['int8', 'int32', 'int64']) {
    expectCast(f32([1.9, -1.9, 0.5, -0.5, 126.99]), array(to, [1, -1, 0, 0, 126]));
  }
  expectCast(f32([3e9]), array('uint32', [3e9]));
  expectCast(array('float64', [2 ** 63]), array('uint64', [2n ** 63n]));
});

describe('narrower integers keep the low bits', () => {
  expectCast(i32([200, -129, 256]), array('int8', [-56, 127, 0]));
  expectCast(i64([2n ** 60n + 5n, -1]), array('uint32', [5, 2 ** 32 - 1]));
  expectCast(array('int8', [-1]), array('uint64', [2n ** 64n - 1n]));
});

describe('wide values survive', () => {
  expectCast(i32([2 ** 31 - 1]), array('float64', [2 ** 31 - 1]));
  expectCast(array('uint32', [2 ** 32 - 1]), i64([2 ** 32 - 1]));
  expectCast(array('uint64', [2n ** 64n - 1n]), f32([2 ** 64]));
  expectCast(i64([2n ** 53n + 1n]), array('uint64', [2n ** 53n + 1n]));
  expectCast(array('float64', [1e300, -1e300, 1e-300, NaN]), f32([Infinity, -Infinity, 0, NaN]));
});

describe('anything but zero is true', () => {
  expectCast(f32([0, -0, 0.25, -1, NaN, Infinity]), bool([0, 0, 1, 1, 1, 1]));
  expectCast(i64([0, 256, 2n ** 32n]), bool([0, 1, 1]));
  expectCast(array('float64', [1e-300]), bool([1]));
});

describe('16-bit floats round to nearest, ties to even', () => {
  const ties = (step) => [1 + step / 2, 1 + 1.5 * step, 1 + 0.51 * step];
  expectCast(f32(ties(2 ** -10)), bits('float16', [0x3c00, 0x3c02, 0x3c01]));
  expectCast(f32(ties(2 ** -7)), bits('bfloat16', [0x3f80, 0x3f82, 0x3f81]));
  expectCast(
    f32([65519, 65520, -1e10, 2 ** -24, 2 ** -25, 1.5 * 2 ** -24, NaN]),
    bits('float16', [0x7bff, 0x7c00, 0xfc00, 1, 0, 2, 0x7e00]),
  );
  expectCast(f32([NaN, Infinity, 3.4e38]), bits('bfloat16', [0x7fc0, 0x7f80, 0x7f80]));
});

describe.each(['float16', 'bfloat16'])('every %s value', (dtype) => {
  const all = bits(dtype, sequence(2 ** 16));
  expectCast(all, f32(valuesOf(all)));
  expectCast(f32(valuesOf(all)), all);
});

describe('shapes', () => {
  expectCast(f32(2.5), i64(2));
  expectCast(f32([], [2, 0]), i32([], [2, 0]));
});

describe('CastLike', () => {
  testOperator('CastLike', [f32([1.5, -2.5]), i64([], [0, 3])], {}, { expected: [i64([1, -2])] });
  testOperator('CastLike', [i32(3), f32([0, 0])], {}, { expected: [f32(3)] });
});
