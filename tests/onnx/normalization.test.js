import { f32 } from '../support/arrays.js';
import { operatorTester, testOperator } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { RAGGED_CHANNELS } from '../support/windows.js';

const { floats, typed, integer, pick } = seededRandom(9);

// Subtracting the mean leaves errors that follow the inputs, not each result.
const check = operatorTester({ tolerance: { ofLargest: 2e-5, absolute: 1e-6 } });

describe.each(['Softmax', 'LogSoftmax'])('%s', (type) => {
  for (const length of [...RAGGED_CHANNELS, 1001])
    testOperator(type, [floats([integer(1, 5), length], [-9, 9])]);
  for (const axis of [undefined, 0, 1, 2, -1, -3]) {
    testOperator(type, [floats([3, 5, 2, 7], [-5, 5])], { axis });
    // Before opset 13, the axis and all that follow it are normalised together.
    testOperator(type, [floats([3, 5, 2, 7], [-5, 5])], { axis }, { opset: 11 });
  }
  testOperator(type, [floats([0, 3])]);
  testOperator(type, [floats([3, 0])]);
  testOperator(type, [
    f32([1e4, 1e4 + 1, 1e4 + 2, -1e4, -1e4 - 1, -1e4 - 2, 0, -200, -3e38], [3, 3]),
  ]);
  for (const dtype of ['float64', 'float16']) {
    testOperator(type, [typed(dtype, [2, 5])], {}, { reference: runOnnxEvaluator });
  }

  describe('with masked and undefined rows', () => {
    const masked = -Infinity;
    const x = f32([0, masked, 0, masked, masked, masked, 1, NaN, 2, 1, Infinity, 2], [4, 3]);
    const probabilities = [0.5, 0, 0.5, ...Array(9).fill(NaN)];
    const values = type === 'Softmax' ? probabilities : probabilities.map(Math.log);
    testOperator(type, [x], {}, { expected: [f32(values, [4, 3])] });
  });
});

describe('BatchNormalization', () => {
  function batchNorm(shape, attributes, options) {
    const perChannel = (range) => floats([shape[1]], range);
    const statistics = [perChannel(), perChannel([0.01, 2])];
    check(
      'BatchNormalization',
      [floats(shape), perChannel(), perChannel(), ...statistics],
      attributes,
      options,
    );
  }

  for (const channels of RAGGED_CHANNELS)
    batchNorm([2, channels, 3, integer(1, 5)], { epsilon: pick([undefined, 0.1]) });
  for (const shape of [
    [4, 5],
    [2, 5, 7],
    [2, 3, 2, 3, 4],
    [0, 3, 2, 2],
  ])
    batchNorm(shape);
  batchNorm([2, 3, 4, 5], { momentum: 0.5, spatial: 1 }, { opset: 7 });
  batchNorm([2, 3, 4, 5], { momentum: 0.5 }, { opset: 9 });
  batchNorm([2, 3, 4, 5], { training_mode: 0 }, { opset: 15 });
});

describe('InstanceNormalization', () => {
  for (const shape of [
    [2, 3, 17],
    [1, 13, 5, 7],
    [2, 8, 4, 4],
    [2, 2, 3, 2, 5],
    [1, 2, 40, 41],
  ]) {
    const operands = [floats(shape, [-1, 3]), floats([shape[1]]), floats([shape[1]])];
    for (const epsilon of [undefined, 0.5]) check('InstanceNormalization', operands, { epsilon });
  }
});

describe('LayerNormalization', () => {
  for (const length of [...RAGGED_CHANNELS.slice(2), 384]) {
    const operands = [
      floats([2, integer(1, 5), length], [-1, 3]),
      floats([length]),
      floats([length]),
    ];
    check('LayerNormalization', operands, { epsilon: pick([undefined, 1e-12, 0.1]) });
  }

  const shape = [2, 3, 4, 5];
  for (const axis of [0, 1, -2, 3]) {
    const normalised = shape.slice(axis);
    check('LayerNormalization', [floats(shape), floats(normalised)], { axis });
    check(
      'LayerNormalization',
      [floats(shape), floats(normalised), floats(normalised)],
      { axis },
      { outputs: 3 },
    );
  }
  check('LayerNormalization', [floats([0, 5]), floats([5])]);

  describe('with a scale and bias that broadcast', () => {
    const options = { reference: runOnnxEvaluator };
    check('LayerNormalization', [floats(shape), floats([5]), floats([4, 1])], { axis: 2 }, options);
    check('LayerNormalization', [floats(shape), floats([3, 1, 5]), floats([1])], {}, options);
  });

  describe('with rows that are constant, far from zero or NaN', () => {
    const x = f32([7, 7, 7, 7, 9999, 10001, 9999, 10001, 1, NaN, 2, 3], [3, 4]);
    const expected = [f32([0, 0, 0, 0, -1, 1, -1, 1, NaN, NaN, NaN, NaN], [3, 4])];
    check('LayerNormalization', [x, f32([1, 1, 1, 1])], { epsilon: 1e-12 }, { expected });
  });
});
