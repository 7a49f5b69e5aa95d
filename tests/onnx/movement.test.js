import { counting, f32, i64, sequence } from '../support/arrays.js';
import { EXACT } from '../support/close.js';
import { operatorTester } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const { floats, typed, integer, integers, permutation, pick } = seededRandom(3);
const check = operatorTester({ tolerance: EXACT });

const randomShape = (rank) => [...integers(rank - 1, 1, 4), integer(1, 21)];

describe('Transpose', () => {
  for (const shape of [[], [5], [4, 4], [33, 67], [1, 9], [2, 0, 3], [2, 3, 4]])
    check('Transpose', [counting(shape)]);
  for (const channels of [1, 3, 4, 17, 40]) {
    check('Transpose', [counting([2, channels, 5, 7])], { perm: [0, 2, 3, 1] });
    check('Transpose', [counting([2, 5, 7, channels])], { perm: [0, 3, 1, 2] });
  }
  for (const rank of sequence(24, () => integer(2, 7))) {
    check('Transpose', [counting(randomShape(rank))], { perm: permutation(rank) });
  }
  check('Transpose', [counting(Array(12).fill(2))], { perm: permutation(12) });
});

describe('Expand', () => {
  for (const [from, to] of [
    [
      [3, 1],
      [3, 7],
    ],
    [
      [3, 1],
      [2, 1, 6],
    ],
    [[2, 3, 4], [1]],
    [
      [2, 1, 4],
      [5, 1],
    ],
    [[], [2, 19]],
    [[2], []],
    [
      [1, 3],
      [0, 3],
    ],
  ]) {
    check('Expand', [counting(from), i64(to)], {}, { reference: runOnnxEvaluator });
  }
});

describe('Tile', () => {
  for (const rank of sequence(8, () => integer(1, 4))) {
    check('Tile', [counting(randomShape(rank)), i64(integers(rank, 1, 3))]);
  }
  check('Tile', [counting([2, 3]), i64([0, 2])]);
  check('Tile', [counting([2, 3]), i64([1, 1])]);
  check('Tile', [counting([2, 1, 2, 1, 2, 1, 2]), i64([2, 2, 1, 3, 2, 1, 2])]);
});

describe('Concat', () => {
  for (const rank of sequence(16, () => integer(1, 4))) {
    const [shape, axis] = [randomShape(rank), integer(-rank, rank - 1)];
    check(
      'Concat',
      sequence(integer(1, 5), () => floats(shape.with(axis, integer(0, 9)))),
      { axis },
    );
  }
  check('Concat', [floats([0, 2]), floats([0, 3])], { axis: 1 });
  check('Concat', [i64([1]), i64([]), i64([-1, 4])], { axis: 0 });
  check(
    'Concat',
    sequence(70, (index) => f32([index])),
    { axis: 0 },
  );
});

describe('Split', () => {
  for (const rank of sequence(8, () => integer(1, 4))) {
    const [sizes, axis] = [integers(integer(1, 4), 0, 6), integer(-rank, rank - 1)];
    const x = counting(
      randomShape(rank).with(
        axis,
        sizes.reduce((sum, size) => sum + size),
      ),
    );
    const outputs = sizes.length;
    check('Split', [x], { axis, split: sizes }, { outputs, opset: 11 });
    check('Split', [x, i64(sizes)], { axis }, { outputs, opset: pick([13, 18]) });
  }
  for (const opset of [11, 13]) check('Split', [counting([6, 2])], {}, { outputs: 3, opset });
  for (const length of [6, 7, 8]) {
    check('Split', [counting([2, length])], { axis: -1, num_outputs: 3 }, { outputs: 3 });
  }
});

describe('DepthToSpace and SpaceToDepth', () => {
  for (const [blocksize, channels] of [
    [1, 3],
    [2, 1],
    [2, 5],
    [3, 2],
  ]) {
    for (const mode of [undefined, 'DCR', 'CRD']) {
      check('DepthToSpace', [counting([2, channels * blocksize ** 2, 3, 5])], { blocksize, mode });
    }
    check('SpaceToDepth', [counting([2, channels, 2 * blocksize, 3 * blocksize])], { blocksize });
  }
});

describe.each(['bool', 'int8', 'float16', 'int32', 'int64', 'float64'])('moving %s', (dtype) => {
  const checkTyped = operatorTester({ tolerance: EXACT, reference: runOnnxEvaluator });
  const x = typed(dtype, [2, 19, 18]);
  checkTyped('Transpose', [x], { perm: [0, 2, 1] });
  checkTyped('Expand', [typed(dtype, [3, 1]), i64([2, 3, 21])]);
  checkTyped('Tile', [x, i64([1, 2, 3])]);
  checkTyped('Concat', [x, typed(dtype, [2, 19, 3])], { axis: 2 });
  checkTyped('Split', [x, i64([5, 13])], { axis: 2 }, { outputs: 2 });
  checkTyped('Slice', [x, i64([1, -1]), i64([18, 0]), i64([1, 2]), i64([2, -3])]);
  checkTyped('Gather', [x, i64([17, 0, 4])], { axis: 2 });
  checkTyped('Pad', [x, i64([0, 1, 2, 0, 2, 1]), typed(dtype, [], [1, 1])]);
  checkTyped('Pad', [x, i64([0, 1, 2, 0, 2, 1])], { mode: 'reflect' });
});
