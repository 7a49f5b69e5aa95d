import { array, f32, i32, sequence } from '../../support/arrays.js';
import { BROADCAST_PAIRS } from '../../support/broadcast.js';
import { seededRandom } from '../../support/random.js';
import { testOperator } from '../../support/tflite-operator.js';

const { floats, typed, integer } = seededRandom(2);

const ANY = [-8, 8];
const POSITIVE = [0.1, 4];

describe.each(
  [
    ['ABS', ANY],
    ['NEG', ANY],
    ['SQRT', POSITIVE],
    ['RSQRT', POSITIVE],
    ['SQUARE', ANY],
    ['EXP', ANY],
    ['LOG', POSITIVE],
    ['LOGISTIC', ANY],
    ['TANH', ANY],
    ['RELU', ANY],
    ['RELU6', ANY],
    ['RELU_N1_TO_1', ANY],
    ['RELU_0_TO_1', [-1, 2]],
    ['FLOOR', ANY],
    ['CEIL', ANY],
    ['SIGN', ANY],
    ['SIN', ANY],
    ['COS', ANY],
    ['FAKE_QUANT', ANY, { min: -3.1, max: 6, numBits: 8 }],
    ['FAKE_QUANT', ANY, { min: 1, max: 5, numBits: 4 }],
    ['LEAKY_RELU', ANY, { alpha: 0.2 }],
    ['LEAKY_RELU', ANY, { alpha: 1.5 }],
    ['ELU', ANY],
    ['HARD_SWISH', ANY],
    ['GELU', ANY, { approximate: false }],
    ['GELU', ANY, { approximate: true }],
  ].map(([type, range, options = {}]) => ({ type, range, options })),
)('$type', ({ type, range, options }) => {
  for (const shape of [[], [301], [2, 3, 4, integer(1, 40)]])
    testOperator(type, [floats(shape, range)], options);
  testOperator(type, [f32([Infinity, 0, 50])], options);
});

describe.each(['ADD', 'SUB', 'MUL', 'DIV', 'MAXIMUM', 'MINIMUM', 'POW', 'SQUARED_DIFFERENCE'])(
  '%s',
  (type) => {
    for (const [left, right] of BROADCAST_PAIRS) {
      testOperator(type, [floats(left, POSITIVE), floats(right, [-3, 3])]);
    }
  },
);

describe.each(['ADD', 'SUB', 'MUL', 'DIV'])('%s with a fused activation', (type) => {
  for (const activation of ['RELU', 'RELU6', 'RELU_N1_TO_1']) {
    testOperator(type, [floats([2, 3, 4, 9], ANY), floats([9], ANY)], { activation });
  }
  testOperator(type, [floats([5], ANY), floats([5], ANY)], { omitOptions: true });
  testOperator(type, [typed('int32', [3, 5], [-99, 99]), typed('int32', [5], [1, 9])], {
    activation: 'RELU',
  });
});

describe('PRELU', () => {
  for (const slope of [[13], [1, 1, 13], [3, 4, 13], [3, 1, 1], [1]]) {
    testOperator('PRELU', [floats([2, 3, 4, 13]), floats(slope, [-2, 2])]);
  }
});

describe('CAST', () => {
  const DTYPES = ['float32', 'int32', 'int64', 'uint8', 'bool'];
  for (const from of DTYPES) {
    for (const dtype of DTYPES)
      testOperator('CAST', [typed(from, [2, 11], from === 'bool' ? [0, 1] : [0, 9])], { dtype });
  }
  testOperator('CAST', [f32([-1.9, -0.5, 2.9])], { dtype: 'int32' });
});

describe('DEQUANTIZE of float16', () => {
  const values = [...sequence(30, (index) => (index - 15) / 7), 65504, 2 ** -24, -Infinity];
  testOperator('DEQUANTIZE', [array('float16', values)], { dtype: 'float32' });
});

describe('ROUND takes ties to even', () => {
  testOperator('ROUND', [f32([-2.5, -1.5, -0.6, 0.5, 1.5, 2.5, 2.51])]);
});

describe.each(['EQUAL', 'NOT_EQUAL', 'LESS', 'LESS_EQUAL', 'GREATER', 'GREATER_EQUAL'])(
  '%s',
  (type) => {
    testOperator(type, [f32([1, NaN, 3], [3, 1]), f32([1, 2, NaN])], { dtype: 'bool' });
    for (const dtype of ['int32', 'int64']) {
      const operands = [typed(dtype, [4, 9], [0, 2]), typed(dtype, [9], [0, 2])];
      testOperator(type, operands, { dtype: 'bool' });
    }
  },
);

describe.each(['EQUAL', 'NOT_EQUAL'])('%s of strings', (type) => {
  const operands = [array('string', ['ab', 'c', 'é']), array('string', ['ab', '', 'é'])];
  testOperator(type, operands, { dtype: 'bool' });
});

describe('logic and bits', () => {
  testOperator('LOGICAL_NOT', [typed('bool', [3, 7])]);
  for (const type of ['LOGICAL_AND', 'LOGICAL_OR']) {
    testOperator(type, [typed('bool', [3, 7]), typed('bool', [7])]);
  }
  for (const dtype of ['int8', 'uint16', 'int32']) {
    for (const type of ['BITWISE_XOR', 'RIGHT_SHIFT']) {
      testOperator(type, [typed(dtype, [3, 7], [-99, 99]), typed(dtype, [7], [0, 6])]);
    }
  }
});

describe.each(['FLOOR_DIV', 'FLOOR_MOD'])('%s', (type) => {
  testOperator(type, [floats([5, 4], ANY), f32([-2.5, -1, 0.75, 3])]);
  testOperator(type, [typed('int32', [9, 4], [-20, 20]), i32([-7, -1, 2, 3])]);
});

describe('StableHLO', () => {
  for (const name of ['ADD', 'MULTIPLY', 'MAXIMUM', 'MINIMUM']) {
    testOperator(`STABLEHLO_${name}`, [floats([3, 7]), floats([3, 7])]);
  }
  for (const name of ['AND', 'SHIFT_LEFT']) {
    testOperator(`STABLEHLO_${name}`, [typed('int32', [3, 7]), typed('int32', [3, 7], [0, 9])]);
  }
});

describe('others', () => {
  testOperator('ATAN2', [floats([3, 7]), floats([3, 7])]);
  testOperator('ADD_N', [floats([3, 7]), floats([3, 7]), floats([3, 7])]);
  for (const x of [f32([-5, 0, 0.5, 1, 2.5, 9], [2, 3]), i32([-5, 0, 1, 2, 3, 9])]) {
    testOperator('BUCKETIZE', [x], { boundaries: [0, 1, 2.5], dtype: 'int32' });
  }
});

describe.each(['REAL', 'IMAG', 'COMPLEX_ABS'])('%s', (type) => {
  const parts = [3, -4, 0, 1.5, -2, 0, 7, 0.25];
  testOperator(type, [array('complex64', parts, [2, 2])], { dtype: 'float32' });
  testOperator(type, [array('complex128', parts, [4])], { dtype: 'float64' });
});

describe('BITCAST', () => {
  testOperator('BITCAST', [floats([2, 3])], { dtype: 'int32' });
  testOperator('BITCAST', [floats([2, 3])], { dtype: 'uint8' });
  testOperator('BITCAST', [typed('int16', [3, 2])], { dtype: 'uint32' });
});
