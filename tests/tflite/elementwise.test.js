import { array, f32, sequence } from '../support/arrays.js';
import { BROADCAST_PAIRS } from '../support/broadcast.js';
import { seededRandom } from '../support/random.js';
import { testOperator } from '../support/tflite-operator.js';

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
