import { i32 } from '../../support/arrays.js';
import { SUMMED } from '../../support/close.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester, testOperator } from '../../support/tflite-operator.js';
import { RAGGED_CHANNELS } from '../../support/windows.js';

const { floats, typed, integer, pick } = seededRandom(3);
const check = operatorTester({ tolerance: SUMMED });

describe('FULLY_CONNECTED', () => {
  for (const units of RAGGED_CHANNELS) {
    const depth = integer(1, 40);
    const operands = [
      floats([integer(1, 7), depth], [-4, 4]),
      floats([units, depth]),
      floats([units]),
    ];
    check('FULLY_CONNECTED', operands, {
      activation: pick(['NONE', 'RELU', 'RELU6', 'RELU_N1_TO_1']),
    });
  }

  describe('without a bias', () => {
    check('FULLY_CONNECTED', [floats([3, 9]), floats([5, 9]), null]);
    check('FULLY_CONNECTED', [floats([3, 9]), floats([5, 9])]);
  });

  describe('flattens its input to rows as long as the weights', () => {
    const [weights, bias] = [floats([7, 12]), floats([7])];
    for (const shape of [[12], [2, 3, 12], [2, 2, 2, 3], [1, 24]])
      check('FULLY_CONNECTED', [floats(shape), weights, bias]);
    for (const shape of [[12], [2, 3, 12]])
      check('FULLY_CONNECTED', [floats(shape), weights, bias], { keepNumDims: true });
  });
});

describe('BATCH_MATMUL', () => {
  for (const [adjX, adjY] of [
    [false, false],
    [false, true],
    [true, false],
    [true, true],
  ]) {
    for (const [leftBatch, rightBatch] of [
      [[], []],
      [[3], [3]],
      [[2, 3], []],
      [[2, 1], [3]],
    ]) {
      const [rows, depth, columns] = [integer(1, 9), integer(1, 40), integer(1, 40)];
      const left = floats([...leftBatch, ...(adjX ? [depth, rows] : [rows, depth])]);
      const right = floats([...rightBatch, ...(adjY ? [columns, depth] : [depth, columns])]);
      check('BATCH_MATMUL', [left, right], { adjX, adjY });
    }
  }
});

describe('SOFTMAX', () => {
  for (const shape of [[1], [1, 1001], [3, 17], [2, 3, 4, 5]]) {
    for (const beta of [1, 0.25, -2]) testOperator('SOFTMAX', [floats(shape, [-6, 6])], { beta });
  }
});

describe.each(['MEAN', 'SUM', 'REDUCE_MAX', 'REDUCE_MIN', 'REDUCE_PROD'])('%s', (type) => {
  for (const keepDims of [false, true]) {
    for (const axes of [[1, 2], [-1], [0], [3, 0], [0, 1, 2, 3], 2, []]) {
      check(type, [floats([2, 5, 3, integer(1, 20)], [0.8, 1.2]), i32(axes)], { keepDims });
    }
  }
  describe('names an axis twice', () => {
    check(type, [floats([2, 3, 4]), i32([1, -2])], { keepDims: true }, { fixedOperands: true });
  });
});

describe.each(['REDUCE_ALL', 'REDUCE_ANY'])('%s', (type) => {
  for (const axes of [[0], [-1], [0, 2]]) {
    check(type, [typed('bool', [2, 5, 2]), i32(axes)], { keepDims: axes.length > 1 });
  }
});

describe.each(['ARG_MAX', 'ARG_MIN'])('%s', (type) => {
  // Few distinct values, so that there are ties.
  check(type, [typed('int32', [3, 9, 4], [0, 2]), i32(1)], { dtype: 'int64' });
  check(type, [floats([3, 4, 21]), i32([-1])], { dtype: 'int32' });
});

describe('CUMSUM', () => {
  for (const exclusive of [false, true]) {
    check('CUMSUM', [floats([3, 4, 5]), i32(1)], { exclusive });
    check('CUMSUM', [typed('int64', [3, 4]), i32(-1)], { exclusive, reverse: true });
  }
});

describe('normalisations', () => {
  check('LOG_SOFTMAX', [floats([2, 3, 17], [-6, 6])]);
  check('L2_NORMALIZATION', [floats([2, 3, 17])]);
  check('L2_NORMALIZATION', [floats([2, 4], [0, 1e-8])]);
  for (const radius of [0, 2, 20]) {
    const options = { radius, bias: 1.5, alpha: 0.3, beta: 0.75 };
    check('LOCAL_RESPONSE_NORMALIZATION', [floats([2, 3, 2, 11], [-4, 4])], options, {
      // The reference kernel leaves out the last neighbour, unlike the default one and TensorFlow.
      referenceKernels: false,
    });
  }
});

describe('RFFT2D, which cuts or pads its input', () => {
  for (const lengths of [
    [4, 8],
    [2, 4],
    [8, 16],
    [1, 32],
  ]) {
    check('RFFT2D', [floats([2, 4, 8]), i32(lengths)], { dtype: 'complex64' });
  }
});
