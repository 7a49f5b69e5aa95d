// Cases that other runtimes have got wrong, so the expected values are written out.

import { array, counting, f32, i64 } from '../support/arrays.js';
import { expectClose, EXACT } from '../support/close.js';
import { op } from '../support/graph.js';
import { runLanewise } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { testOperator } from '../support/onnx-operator.js';

const expectOutputs = (type, operands, attributes, ...expected) =>
  testOperator(type, operands, attributes, { expected });
const row = (values) => f32(values, [1, 1, values.length]);

test('zeros padded before a MaxPool take part in it', async () => {
  const feeds = { x: f32([-1, -2, -3, -4], [1, 1, 2, 2]) };
  const padded = op('Pad', ['x', i64([0, 0, 1, 1, 0, 0, 1, 1])]);
  const y = op('MaxPool', [padded], { kernel_shape: [2, 2], strides: [2, 2] });
  const actual = await runLanewise(onnxModel(feeds, { y }), feeds);
  expectClose(actual, { y: f32([0, 0, 0, 0], [1, 1, 2, 2]) }, EXACT);
});

describe('padding wider than the data', () => {
  const operands = [counting([3]), i64([4, 4])];
  expectOutputs('Pad', operands, { mode: 'wrap' }, f32([3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1]));
  expectOutputs('Pad', operands, { mode: 'reflect' }, f32([1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3]));
  expectOutputs('Pad', [f32([7]), i64([2, 1])], { mode: 'reflect' }, f32([7, 7, 7, 7]));
});

describe('dilation with automatic padding', () => {
  const x = counting([1, 1, 5]);
  const same = { dilations: [2], auto_pad: 'SAME_UPPER' };
  expectOutputs('Conv', [x, row([1, 1, 1])], same, row([4, 6, 9, 6, 8]));
  expectOutputs('MaxPool', [x], { ...same, kernel_shape: [3] }, row([3, 4, 5, 4, 5]));
  expectOutputs('AveragePool', [x], { ...same, kernel_shape: [3] }, row([2, 3, 3, 3, 4]));
  expectOutputs(
    'Conv',
    [x, row([1, 1])],
    { dilations: [3], auto_pad: 'SAME_UPPER' },
    row([3, 5, 7, 3, 4]),
  );
  expectOutputs(
    'Conv',
    [x, row([1, 1])],
    { dilations: [3], auto_pad: 'SAME_LOWER' },
    row([2, 3, 5, 7, 3]),
  );
});

describe('empty tensors', () => {
  expectOutputs('ReduceSum', [f32([], [3, 0]), i64([-1])], { keepdims: 0 }, f32([0, 0, 0]));
  const parts = [f32([1, 2], [1, 2]), f32([], [0, 2]), f32([3, 4, 5, 6, 7, 8], [3, 2])];
  expectOutputs('Split', [counting([4, 2]), i64([1, 0, 3])], {}, ...parts);
  expectOutputs('Split', [counting([4])], { num_outputs: 3 }, f32([1, 2]), f32([3, 4]), f32([]));
});

describe('what exporters really write', () => {
  const sevens = f32(Array(6).fill(7), [2, 3]);
  testOperator(
    'ConstantOfShape',
    [i64([2, 3])],
    { value: f32(7) },
    { expected: [sevens], shapeFromData: true },
  );
  const backwards = [i64([-1]), i64([2n ** 63n - 1n]), i64([0]), i64([-1])];
  expectOutputs('Slice', [counting([4]), ...backwards], {}, f32([4, 3, 2, 1]));
});

describe('a string that holds a NUL', () => {
  const strings = array('string', ['before\0after', '', 'größe']);
  expectOutputs('Identity', [strings], {}, strings);
});

describe('integer products whose pairs overflow 16 bits', () => {
  const filled = (dtype, value, shape) =>
    array(dtype, Array(shape[0] * shape[1]).fill(value), shape);
  for (const [rows, pairs, columns] of [
    [1, 1, 1],
    [1, 32, 33],
    [5, 9, 7],
    [16, 32, 32],
  ]) {
    const left = filled('uint8', 255, [rows, 2 * pairs]);
    const right = filled('int8', 127, [2 * pairs, columns]);
    expectOutputs(
      'MatMulInteger',
      [left, right],
      {},
      filled('int32', 64770 * pairs, [rows, columns]),
    );
  }
});
