import { counting, f32, i32, i64, sequence } from '../support/arrays.js';
import { EXACT } from '../support/close.js';
import { operatorTester } from '../support/onnx-operator.js';
import { seededRandom } from '../support/random.js';

const { typed, integer, integers, permutation, pick, chance } = seededRandom(4);
const check = operatorTester({ tolerance: EXACT });

const [INT64_MIN, INT64_MAX] = [-(2n ** 63n), 2n ** 63n - 1n];

const indicesInto = (length, shape) =>
  typed(pick(['int32', 'int64']), shape, [-length, length - 1]);

describe('Slice', () => {
  const x = counting([4, 5, 6]);
  const slice = (...parameters) =>
    check('Slice', [x, ...parameters.map((list) => list && i64(list))]);
  slice([1], [3]);
  slice([0, 1, 2], [4, 4, 5]);
  slice([0], [INT64_MAX], [-1]);
  slice([-1], [INT64_MIN], [2], [-1]);
  slice([INT64_MAX], [INT64_MIN], [1], [-2]);
  slice([INT64_MIN], [2], [1]);
  slice([1], [INT64_MAX], [1], [2 ** 40]);
  slice([3], [1], [0]);
  slice([0, 4], [4, 0], null, [3, -2]);
  check('Slice', [x, i32([1]), i32([2 ** 31 - 1]), i32([2]), i32([2])]);
  check('Slice', [counting([0, 3]), i64([1]), i64([3]), i64([1])]);
  check('Slice', [x], { starts: [1, -4], ends: [1000, -1] }, { opset: 9 });
  check('Slice', [x], { starts: [1], ends: [INT64_MAX], axes: [2] }, { opset: 9 });

  for (const rank of sequence(30, () => integer(1, 4))) {
    const shape = integers(rank, 3, 9);
    const axes = permutation(rank).slice(0, integer(1, rank));
    const steps = axes.map(() => pick([1, 1, 2, 3, -1, -2]));
    const low = () => pick([0, 1, -3, -20]);
    const high = () => pick([2, 3, -1, 20]);
    const starts = steps.map((step) => (step > 0 ? low() : high()));
    const ends = steps.map((step) => (step > 0 ? high() : low()));
    const signedAxes = axes.map((axis) => (chance() ? axis : axis - rank));
    check('Slice', [counting(shape), i64(starts), i64(ends), i64(signedAxes), i64(steps)]);
  }
});

describe('Gather', () => {
  const shape = [5, 4, 19];
  for (const axis of [undefined, 1, 2, -1, -3]) {
    for (const indexShape of [[], [1], [7], [2, 3], [0]]) {
      check('Gather', [counting(shape), indicesInto(shape.at(axis ?? 0), indexShape)], { axis });
    }
  }
  check('Gather', [i64([2, 3, 4]), i64(-1)]);
  check('Gather', [counting([3, 0]), i64([2, 0])]);
});

describe('GatherElements', () => {
  for (const rank of sequence(14, () => integer(1, 4))) {
    const [shape, axis] = [integers(rank, 1, 6), integer(-rank, rank - 1)];
    // Off the axis, the indices may cover only part of the data.
    const indexShape = shape.map((length) => integer(1, length)).with(axis, integer(1, 9));
    check('GatherElements', [counting(shape), indicesInto(shape.at(axis), indexShape)], { axis });
  }
  check('GatherElements', [counting([2, 3], 'uint8'), i64([1, 0, 1], [1, 3])]);
  check('GatherElements', [counting([2, 3]), i64([], [2, 0])], { axis: 1 });
});

// The length of the indices' last axis decides the result's rank, so it cannot be left open.
describe('GatherND', () => {
  const shape = [3, 4, 5, 6];
  for (const batchDims of [0, 1, 2]) {
    for (let depth = 1; batchDims + depth <= shape.length; depth++) {
      const indexShape = [...shape.slice(0, batchDims), ...integers(integer(0, 2), 1, 3), depth];
      const operands = [counting(shape), typed('int64', indexShape, [-3, 2])];
      check('GatherND', operands, { batch_dims: batchDims }, { fixedShapes: true });
    }
  }
  check(
    'GatherND',
    [counting([2, 3]), i64([], [0, 1])],
    {},
    { expected: [f32([], [0, 3])], fixedShapes: true },
  );
});

describe('Pad', () => {
  describe.each(['constant', 'reflect', 'edge', 'wrap'])('mode %s', (mode) => {
    for (const rank of sequence(8, () => integer(1, 4))) {
      check('Pad', [counting(integers(rank, 4, 7)), i64(integers(2 * rank, 0, 3))], { mode });
    }
    check('Pad', [counting([2, 17, 4, 5]), i64([0, 0, 1, 2, 0, 0, 2, 1])], { mode });
    check('Pad', [counting([3, 4, 5]), i64([1, 2, 3, 0]), null, i64([-1, 0])], { mode });
    check('Pad', [counting([5, 6]), i64([-1, 2, -2, 1])], { mode });
  });

  describe('crops before it pads', () => {
    const padded = {
      constant: [3, 4, 5, 0, 0],
      edge: [3, 4, 5, 5, 5],
      reflect: [3, 4, 5, 4, 3],
      wrap: [3, 4, 5, 3, 4],
    };
    for (const [mode, values] of Object.entries(padded)) {
      check('Pad', [counting([5]), i64([-2, 2])], { mode }, { expected: [f32(values)] });
    }
  });

  const x = counting([2, 3]);
  for (const value of [f32(1.5), f32(-Infinity), f32(NaN), f32([7])])
    check('Pad', [x, i64([1, 0, 0, 2]), value]);
  check('Pad', [f32([1, 2]), i64([1, 0]), null, i32([0])], {}, { expected: [f32([0, 1, 2])] });
  check('Pad', [x, i64([0, 0, 0, 0])]);
  check('Pad', [x, i64([0, -1, 0, -2])]);
  check('Pad', [counting([0, 2]), i64([1, 0, 1, 1]), f32(9)]);
  check('Pad', [x, i64([0, 5, 0, 5])], { mode: 'edge' });
  check('Pad', [x], { pads: [0, 1, 2, 0], value: 2.5 }, { opset: 10 });
  check('Pad', [x], { pads: [1, 1, 0, 2], mode: 'reflect' }, { opset: 10 });
  check('Pad', [x, i64([0, 1, 2, 0]), f32(3)], {}, { opset: 11 });
});
