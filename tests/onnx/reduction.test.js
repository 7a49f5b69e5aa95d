import { array, bool, f32, i32, i64, sequence } from '../support/arrays.js';
import { operatorTester, testOperator } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const { floats, typed, integer, integers, permutation, pick, chance } = seededRandom(10);
const check = operatorTester({ tolerance: { relative: 2e-5, absolute: 2e-5 } });
const checkByEvaluator = operatorTester({ reference: runOnnxEvaluator });

/** Each reduction's result on no elements, and on 1, -Infinity. */
const REDUCTIONS = [
  ['ReduceSum', 0, -Infinity],
  ['ReduceMean', undefined, -Infinity],
  ['ReduceMax', -Infinity, 1],
  ['ReduceMin', Infinity, -Infinity],
  ['ReduceProd', 1, -Infinity],
  ['ReduceL1', 0, Infinity],
  ['ReduceL2', 0, Infinity],
  ['ReduceSumSquare', 0, Infinity],
];

describe.each(REDUCTIONS)('%s', (type, ofNothing, withInfinity) => {
  const draw = (shape) => floats(shape, type === 'ReduceProd' ? [0.8, 1.2] : [-1, 1]);

  for (const rank of sequence(10, () => integer(1, 5))) {
    const x = draw(integers(rank, 1, 4).with(integer(0, rank - 1), integer(1, 40)));
    const chosen = permutation(rank).slice(0, integer(1, rank));
    const axes = chosen.map((axis) => (chance() ? axis : axis - rank));
    const keepdims = pick([undefined, 0, 1]);
    if (chance(0.3)) check(type, [x], { axes, keepdims }, { opset: 11 });
    else check(type, [x, i64(axes)], { keepdims });
  }
  check(type, [draw([2, 19, 7, 7]), i64([2, 3])]);
  check(type, [draw([2, 7, 7, 19]), i64([1, 2])], { keepdims: 0 });
  check(type, [draw([3, 1, 5]), i64([1])], { keepdims: 0 });

  describe('without axes', () => {
    check(type, [draw([3, 4, 5])], { keepdims: 0 }, { opset: 11 });
    check(type, [draw([3, 4, 5])]);
    check(type, [draw([3, 4]), i64([])], { keepdims: 0 });
    check(type, [f32(-2)]);
    // Nothing is summed, but L1, L2 and SumSquare still transform each element.
    checkByEvaluator(type, [draw([3, 4]), i64([])], { noop_with_empty_axes: 1 });
  });

  describe('on empty and special values', () => {
    check(type, [draw([0, 3]), i64([1])], { keepdims: 0 }, { expected: [f32([])] });
    if (ofNothing !== undefined) {
      check(
        type,
        [draw([2, 0]), i64([-1])],
        {},
        { expected: [f32([ofNothing, ofNothing], [2, 1])] },
      );
    }
    const expected = [f32([withInfinity, NaN, NaN])];
    check(
      type,
      [f32([1, -Infinity, NaN, 1, 1, NaN], [3, 2]), i64([1])],
      { keepdims: 0 },
      { expected },
    );
    check(
      type,
      [f32([1, NaN, 1, -Infinity, 1, NaN], [2, 3]), i64([0])],
      { keepdims: 0 },
      { expected },
    );
  });

  const operandsOf = (dtype) => [typed(dtype, [3, 4, 2], [1, 5]), i64([1])];
  for (const dtype of ['float64', 'float16', 'int64']) checkByEvaluator(type, operandsOf(dtype));
  check(type, operandsOf('int32'));
});

describe('reductions of other types', () => {
  for (const type of ['ReduceMax', 'ReduceMin']) {
    for (const dtype of ['int8', 'uint8', 'bool'])
      checkByEvaluator(type, [typed(dtype, [9, 3]), i64([1])]);
  }
  checkByEvaluator('ReduceSum', [i64([2n ** 60n, 1, 2])]);
  checkByEvaluator('ReduceMax', [i64([2n ** 60n, 2n ** 60n + 1n])]);

  describe('sum float16 in a wider type', () => {
    const ones = array('float16', Array(4096).fill(1));
    testOperator('ReduceSum', [ones], {}, { expected: [array('float16', [4096])] });
  });
  testOperator('ReduceMax', [bool([], [0])], {}, { expected: [bool([0])] });
});

describe.each(['ArgMax', 'ArgMin'])('%s', (type) => {
  // Few distinct values, so that most rows have ties.
  const tied = (shape) => f32([...typed('int32', shape, [-2, 2]).data], shape);
  for (const axis of [undefined, 1, 2, -1]) {
    for (const select_last_index of [0, 1]) {
      testOperator(type, [tied([3, 9, 37])], {
        axis,
        select_last_index,
        keepdims: pick([undefined, 0]),
      });
    }
  }
  testOperator(type, [floats([1001])], { keepdims: 0 }, { opset: 11 });
  checkByEvaluator(type, [floats([0, 3])], { axis: 1 });
  checkByEvaluator(type, [f32([-Infinity, -Infinity, Infinity, Infinity, 1, Infinity], [3, 2])], {
    axis: 1,
  });
  for (const dtype of ['float64', 'float16', 'int8', 'uint8', 'int32', 'int64']) {
    checkByEvaluator(type, [typed(dtype, [4, 7])], { axis: 1 });
  }
});

describe('CumSum', () => {
  for (const [exclusive, reverse] of [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ]) {
    for (const axis of [i32(0), i64(1), i64(-1)])
      check('CumSum', [floats([3, 4, 13]), axis], { exclusive, reverse });
  }
  for (const dtype of ['float64', 'int32', 'int64'])
    testOperator('CumSum', [typed(dtype, [2, 9]), i64(1)]);
  check('CumSum', [floats([5]), i64([0])]);
  check('CumSum', [floats([2, 0]), i64(1)]);
  check(
    'CumSum',
    [f32([1, Infinity, 2]), i64(0)],
    { exclusive: 1 },
    { expected: [f32([0, 1, Infinity])] },
  );
});
