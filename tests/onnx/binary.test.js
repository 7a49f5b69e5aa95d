import { array, bool, f32, i32, i64, NUMERIC, sequence } from '../support/arrays.js';
import { BROADCAST_PAIRS } from '../support/broadcast.js';
import { EXACT } from '../support/close.js';
import { operatorTester, testOperator } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const { floats, typed, integer, integers, chance } = seededRandom(2);
const testByEvaluator = operatorTester({ reference: runOnnxEvaluator });

const PAIRS = [
  ...BROADCAST_PAIRS,
  [
    [0, 3],
    [1, 3],
  ],
  [[2, 1], [0]],
];
const POSITIVE = [1, 5];

const DEFINITIONS = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
  Min: Math.min,
  Max: Math.max,
  Equal: (a, b) => a === b,
  Less: (a, b) => a < b,
  LessOrEqual: (a, b) => a <= b,
  Greater: (a, b) => a > b,
  GreaterOrEqual: (a, b) => a >= b,
};

const SPECIAL = [NaN, Infinity, -Infinity, 0, -0, 1.5, -2];

describe.each(Object.entries(DEFINITIONS))('%s', (type, definition) => {
  // Whole numbers, so that comparisons meet ties.
  const draw = (shape) => f32([...typed('int32', shape, [-3, 3]).data], shape);
  for (const [left, right] of PAIRS) testOperator(type, [draw(left), draw(right)]);
  for (const dtype of NUMERIC) {
    testByEvaluator(type, [typed(dtype, [3, 19], [5, 11]), typed(dtype, [19], POSITIVE)]);
  }

  describe('on every pair of special values', () => {
    const count = SPECIAL.length;
    const results = SPECIAL.flatMap((a) => SPECIAL.map((b) => definition(a, b)));
    const dtype = typeof results[0] === 'boolean' ? 'bool' : 'float32';
    const expected = [array(dtype, results, [count, count])];
    testOperator(type, [f32(SPECIAL, [count, 1]), f32(SPECIAL)], {}, { expected });
  });
});

describe('random broadcasts', () => {
  for (const rank of sequence(24, () => integer(1, 6))) {
    const full = [...integers(rank - 1, 1, 3), integer(1, 40)];
    const part = () => full.map((length) => (chance(0.6) ? length : 1)).slice(integer(0, 1));
    testOperator('Sub', [floats(part()), floats(part())], {}, { tolerance: EXACT });
  }
});

describe('integer arithmetic', () => {
  const expectResult = (type, operands, result, attributes) =>
    testOperator(type, operands, attributes, { expected: [result] });
  const big = 2n ** 53n + 1n;

  describe('wraps around', () => {
    expectResult('Add', [array('uint8', [200]), array('uint8', [100])], array('uint8', [44]));
    expectResult(
      'Sub',
      [array('uint32', [1]), array('uint32', [2])],
      array('uint32', [2 ** 32 - 1]),
    );
    expectResult('Mul', [array('int8', [100]), array('int8', [2])], array('int8', [-56]));
  });

  describe('is exact where floats are not', () => {
    expectResult('Add', [i32([2 ** 24]), i32([1])], i32([2 ** 24 + 1]));
    expectResult('Mul', [i64([big]), i64([3])], i64([3n * big]));
    expectResult('Div', [i64([3n * big]), i64([3])], i64([big]));
    expectResult('Equal', [i64([big]), i64([big - 1n])], bool([0]));
    expectResult('Pow', [i64([3, -2, 7]), i64([39, 3, 0])], i64([3n ** 39n, -8, 1]));
  });

  describe('treats the top half of uint64 as positive', () => {
    const operands = [array('uint64', [2n ** 64n - 2n]), array('uint64', [2])];
    expectResult('Greater', operands, bool([1]));
    expectResult('Div', operands, array('uint64', [2n ** 63n - 1n]));
    expectResult('Max', operands, operands[0]);
  });

  describe.each(['int8', 'int32', 'int64'])('rounds %s quotients toward zero', (dtype) => {
    const operands = [array(dtype, [7, -7, 7, -7, 6]), array(dtype, [2, 2, -2, -2, -3])];
    expectResult('Div', operands, array(dtype, [3, -3, -3, 3, -2]));
    expectResult('Mod', operands, array(dtype, [1, 1, -1, -1, 0]));
    expectResult('Mod', operands, array(dtype, [1, -1, 1, -1, 0]), { fmod: 1 });
  });
});

describe('Mod', () => {
  testOperator('Mod', [floats([3, 11], [-9, 9]), floats([11], [-3, 3])], { fmod: 1 });
  testByEvaluator('Mod', [f32([1, Infinity, 5, NaN, 1e10]), f32([0, 2, Infinity, 1, 7])], {
    fmod: 1,
  });
  testByEvaluator('Mod', [typed('uint16', [2, 9]), typed('uint16', [2, 1], POSITIVE)]);
});

describe('Pow', () => {
  for (const [left, right] of PAIRS)
    testOperator('Pow', [floats(left, [0.1, 4]), floats(right, [-3, 3])]);
  // Scalar exponents that invite a shortcut.
  const bases = f32([-2.5, -1, 0, 0.3, 1, 7, NaN, Infinity]);
  for (const exponent of [0, 1, 2, 3, 4, -1, -2, 0.5, -0.5])
    testByEvaluator('Pow', [bases, f32(exponent)]);
  testOperator('Pow', [floats([9], [-3, 3]), typed('int64', [9], [-3, 3])]);
  testOperator('Pow', [floats([9], [-3, 3]), i32(2)]);
  testOperator('Pow', [i32([1, 2, 9, 10]), f32([4, 5, 0.5, 2])]);
  testOperator('Pow', [floats([5]), f32([2], [1, 1])]);
});

describe('PRelu', () => {
  for (const slope of [[], [1], [7], [5, 1, 1], [1, 5, 1, 1], [2, 5, 3, 7]]) {
    testOperator('PRelu', [floats([2, 5, 3, 7]), floats(slope, [-2, 2])]);
  }
  testByEvaluator('PRelu', [f32([NaN, Infinity, -Infinity, 2]), f32([2, 0, 2, Infinity])]);
  testByEvaluator('PRelu', [typed('int32', [11]), i32([3])]);
});

describe.each(['Min', 'Max', 'Sum', 'Mean'])('%s of any number of operands', (type) => {
  const shapes = [[2, 3, 5], [5], [3, 1], [2, 1, 1], []];
  for (const count of [1, 2, 3, 5])
    testOperator(
      type,
      shapes.slice(0, count).map((shape) => floats(shape)),
    );
});

describe.each(['And', 'Or', 'Xor', 'Equal'])('%s on booleans', (type) => {
  for (const shapes of PAIRS)
    testOperator(
      type,
      shapes.map((shape) => typed('bool', shape)),
    );
});

describe('Where', () => {
  for (const [left, right] of PAIRS) {
    testOperator('Where', [typed('bool', left), floats(right), floats(left)]);
    testOperator('Where', [typed('bool', right), floats([]), floats(left)]);
  }
  for (const dtype of [...NUMERIC, 'bool']) {
    testByEvaluator('Where', [typed('bool', [3, 1, 7]), typed(dtype, [2, 1]), typed(dtype, [7])]);
  }
  describe('keeps the unselected value out of the result', () => {
    const operands = [bool([1, 0, 1]), f32([1, NaN, -Infinity]), f32([Infinity, 2, NaN])];
    testOperator('Where', operands, {}, { expected: [f32([1, 2, -Infinity])] });
  });
});
