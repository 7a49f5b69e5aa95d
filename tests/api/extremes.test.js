// Attributes and shapes at the ends of their ranges, where size arithmetic could overflow, or an
// operator could work for hours on next to no data.

import { loadModel } from 'lanewise';

import { array, counting, f32, i64 } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { op } from '../support/graph.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';

const run = (x, y) => runLanewise(onnxModel({ x }, { y }), { x });

describe('the largest block size', () => {
  const x = counting([2, 3], 'int8');
  const dequantize = (scales) =>
    run(x, op('DequantizeLinear', ['x', scales], { axis: 0, block_size: 2n ** 63n - 1n }));

  test('makes one block', async () => {
    const y = f32([1, 4, 9, 4, 10, 18], [2, 3]);
    expectClose(await dequantize(counting([1, 3])), { y }, EXACT);
  });

  test.each([0, 2])('does not take scales for %i blocks', (blocks) =>
    expectFailure(() => dequantize(counting([blocks, 3])), 'SHAPE_MISMATCH', '[1, 3]'),
  );
});

test('an average counts 2^32 taps of padding', async () => {
  const y = op('AveragePool', ['x'], {
    kernel_shape: [2 ** 16, 2 ** 16],
    pads: [2 ** 16 - 1, 2 ** 16 - 1, 0, 0],
    count_include_pad: 1,
  });
  const shape = [1, 1, 1, 1];
  expectClose(await run(f32([2 ** 32], shape), y), { y: f32([1], shape) }, EXACT);
});

test('a convolution slides to the end of the longest padded line', async () => {
  const [taps, stride, width] = [8192, 8191, 262_165];
  const weights = f32(Array(2 * taps).fill(1), [2, 1, taps]);
  const pads = [0, (width - 1) * stride + taps - 1];
  const { y } = await run(
    f32([3], [1, 1, 1]),
    op('Conv', ['x', weights], { strides: [stride], pads }),
  );
  expect(y.shape).toEqual([1, 2, width]);
  expect([y.data[0], y.data[width], ...y.data.filter(Boolean)]).toEqual([3, 3, 3, 3]);
});

test.each([
  ['Conv', 'float32', 'float32'],
  ['ConvInteger', 'uint8', 'int32'],
])('%s of no channels does not walk its kernel', async (type, dtype, resultType) => {
  const length = 2 ** 20;
  const y = op(type, ['x', array(dtype, [], [1, 0, length])], { pads: [length - 1, length - 1] });
  const zeros = array(resultType, Array(length).fill(0), [1, 1, length]);
  expectClose(await run(array(dtype, [], [1, 0, 1]), y), { y: zeros }, EXACT);
});

test('a zero point outside the range of its bytes survives fusion', async () => {
  const real = op('DequantizeLinear', ['x', f32(1)]);
  const square = op('MatMul', [real, real]);
  const y = op('QuantizeLinear', [square, f32(1), array('int8', -3)], { output_dtype: 2 });
  const byte = (value) => array('uint8', [value], [1, 1]);
  expectClose(await run(byte(5), y), { y: byte(5 * 5 - 3) }, EXACT);
});

test('sequence lengths are integers', () => {
  const one = counting([1, 1, 1]);
  const y = op('RNN', ['x', one, one, null, array('string', ['1'])], { hidden_size: 1 });
  return expectFailure(() => run(one, y), 'TYPE_MISMATCH', 'expected integers');
});

describe('long work on constants is refused at load', () => {
  const fill = (shape, value = 1) => op('ConstantOfShape', [i64(shape)], { value: f32([value]) });

  test.each([
    ['MaxPool', [fill([1, 1, 500, 500])], { kernel_shape: [499, 499], auto_pad: 'SAME_UPPER' }],
    ['MaxRoiPool', [fill([1, 1, 500, 500]), fill([50_000, 5], 0)], { pooled_shape: [1, 1] }],
    ['ConvTranspose', [fill([1, 1, 1, 1]), fill([1, 1, 2 ** 18, 1])], {}],
    ['NonMaxSuppression', [fill([1, 40_000, 4]), fill([1, 1, 40_000]), i64([40_000])], {}],
    ['Det', [op('Tile', [fill([500, 500]), i64([3, 3])])], {}],
  ])('%s', (type, operands, attributes) => {
    const bytes = onnxModel({}, { y: op(type, operands, attributes) });
    return expectFailure(() => loadModel(bytes), 'LIMIT_EXCEEDED', 'loading would make more');
  });
});
