import {
  array,
  bool,
  f32,
  FLOATS,
  sequence,
  SIGNED,
  UNSIGNED,
  valuesOf,
} from '../support/arrays.js';
import { EXACT } from '../support/close.js';
import { testOperator } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const { floats, typed, integer } = seededRandom(1);

const clamp = (x, min, max) => Math.min(Math.max(x, min), max);
const roundToEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

/** Each operator's definition in double precision, and attributes where it takes them. */
const DEFINITIONS = [
  ['Abs', Math.abs],
  ['Neg', (x) => -x],
  ['Sign', Math.sign],
  ['Floor', Math.floor],
  ['Ceil', Math.ceil],
  ['Round', roundToEven],
  ['Sqrt', Math.sqrt],
  ['Reciprocal', (x) => 1 / x],
  ['Exp', Math.exp],
  ['Log', Math.log],
  ['Sin', Math.sin],
  ['Cos', Math.cos],
  ['Tan', Math.tan],
  ['Tanh', Math.tanh],
  ['Sigmoid', (x) => 1 / (1 + Math.exp(-x))],
  ['Relu', (x) => Math.max(x, 0)],
  // An attribute is a float32, so its default is too, whatever the input is.
  ['LeakyRelu', (x) => (x < 0 ? Math.fround(0.01) * x : x)],
  ['LeakyRelu', (x) => (x < 0 ? 1.5 * x : x), { alpha: 1.5 }],
  ['LeakyRelu', (x) => (x < 0 ? -0.25 * x : x), { alpha: -0.25 }],
  ['Elu', (x) => (x < 0 ? Math.expm1(x) : x)],
  ['Elu', (x) => (x < 0 ? 2 * Math.expm1(x) : x), { alpha: 2 }],
  ['Softplus', (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)))],
  ['HardSigmoid', (x) => clamp(Math.fround(0.2) * x + 0.5, 0, 1)],
  ['HardSigmoid', (x) => clamp(0.5 * x + 0.25, 0, 1), { alpha: 0.5, beta: 0.25 }],
  ['HardSwish', (x) => x * clamp(x / 6 + 0.5, 0, 1)],
];

const SPECIAL = [NaN, Infinity, -Infinity, 0, -0];
const HALVES = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 0.49999997, 8388607.5];
// Around where exp overflows and underflows, and at the ends of the type.
const EXTREMES = [1e-40, 1e-30, 1e-7, 20, 87, 88.5, 89, 104, 1e4, 1e10, 3e38].flatMap((x) => [
  x,
  -x,
]);
const SWEEP = sequence(601, (index) => (index - 300) / 27);

describe.each(DEFINITIONS)('%s', (type, definition, attributes) => {
  function check(x) {
    const expected = [array(x.dtype, valuesOf(x).map(definition), x.shape)];
    testOperator(type, [x], attributes, { expected, opset: 22 });
  }

  check(f32([...SPECIAL, ...HALVES, ...EXTREMES]));
  check(f32(SWEEP));
  check(floats([2, 3, integer(1, 40)], [-4, 4]));
  check(f32(0.75));
  check(floats([3, 0, 2]));
  for (const dtype of FLOATS.slice(1)) check(typed(dtype, [19], [-4, 4]));
});

describe('small results keep their relative accuracy', () => {
  const tolerance = { relative: 2e-5 };
  const tiny = f32([1e-30, -1e-10, 1e-5, -3e-4, 0.01]);
  const negative = f32([-80, -50, -20, -10]);
  for (const [type, x] of [
    ['Tanh', tiny],
    ['Sin', tiny],
    ['Exp', negative],
    ['Log', f32([0.9999, 1.0001])],
  ]) {
    const expected = [f32(valuesOf(x).map(Math[type.toLowerCase()]))];
    testOperator(type, [x], {}, { expected, tolerance });
  }
});

describe('Erf and Gelu', () => {
  const large = f32([NaN, Infinity, 0, 30, -30, 1e20, -1e20]);
  testOperator('Erf', [f32(SWEEP)]);
  testOperator(
    'Erf',
    [f32([...SPECIAL, 30, -1e30])],
    {},
    { expected: [f32([NaN, 1, -1, 0, 0, 1, -1])] },
  );
  for (const approximate of [undefined, 'none', 'tanh']) {
    testOperator('Gelu', [f32(SWEEP)], { approximate });
    testOperator('Gelu', [floats([2, integer(1, 40)], [-4, 4])], { approximate });
    testOperator(
      'Gelu',
      [large],
      { approximate },
      { expected: [f32([NaN, Infinity, 0, 30, 0, 1e20, 0])] },
    );
  }
});

describe('on integers', () => {
  const options = { reference: runOnnxEvaluator };
  for (const dtype of SIGNED) {
    for (const type of ['Abs', 'Neg', 'Sign', 'Relu'])
      testOperator(type, [typed(dtype, [21])], {}, options);
  }
  for (const dtype of UNSIGNED) {
    for (const type of ['Abs', 'Sign']) testOperator(type, [typed(dtype, [21])], {}, options);
  }
  testOperator('Abs', [array('int64', [-(2n ** 60n) - 1n])], {}, options);
});

describe('predicates', () => {
  const x = f32([...SPECIAL, 1, 3e38]);
  testOperator('IsNaN', [x]);
  testOperator(
    'IsNaN',
    [array('float16', [NaN, Infinity, 1])],
    {},
    { expected: [bool([1, 0, 0])] },
  );
  testOperator('IsInf', [x]);
  for (const [negative, positive] of [
    [0, 0],
    [0, 1],
    [1, 0],
  ]) {
    testOperator('IsInf', [x], { detect_negative: negative, detect_positive: positive });
  }
  testOperator('IsInf', [array('float64', [1e300, -Infinity])], {}, { expected: [bool([0, 1])] });
  testOperator('Not', [typed('bool', [3, 23])]);
});

describe('Clip', () => {
  const x = f32([NaN, Infinity, -Infinity, -2, -0.25, 0, 0.75, 7]);
  const finite = [-2, -0.25, 0, 0.75, 7];
  for (const { min, max } of [
    { min: 0, max: 6 },
    { min: -0.5 },
    { max: 0.5 },
    {},
    { min: 2, max: 1 },
  ]) {
    const expected = [f32(finite.map((value) => clamp(value, min ?? -Infinity, max ?? Infinity)))];
    const bounds = [min, max].map((bound) => (bound === undefined ? null : f32(bound)));
    testOperator('Clip', [f32(finite), ...bounds], {}, { expected, tolerance: EXACT });
    testOperator('Clip', [f32(finite)], { min, max }, { expected, tolerance: EXACT, opset: 10 });
  }
  testOperator('Clip', [x, f32(0), f32(6)], {}, { expected: [f32([NaN, 6, 0, 0, 0, 0, 0.75, 6])] });
  testOperator('Clip', [floats([2, 37]), f32(-0.5)], {}, { opset: 11 });
  for (const dtype of ['int8', 'uint8', 'int32', 'int64', 'float64', 'float16']) {
    const operands = [typed(dtype, [19], [0, 9]), array(dtype, 2), array(dtype, 6)];
    testOperator('Clip', operands, {}, { reference: runOnnxEvaluator });
  }
});

describe('Identity and Dropout', () => {
  const x = floats([2, 5]);
  const kept = bool(Array(10).fill(1), [2, 5]);
  testOperator('Identity', [x], {}, { expected: [x] });
  testOperator('Dropout', [x], { ratio: 0.5 }, { opset: 10, expected: [x] });
  testOperator('Dropout', [x, f32(0.5)], { seed: 3 }, { expected: [x, kept] });
});
