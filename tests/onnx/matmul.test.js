import { f32, i64, sequence } from '../support/arrays.js';
import { SUMMED } from '../support/close.js';
import { operatorTester } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const { floats, typed, integer, pick } = seededRandom(8);
const check = operatorTester({ tolerance: SUMMED });
const checkByEvaluator = operatorTester({ reference: runOnnxEvaluator });

describe('MatMul', () => {
  const matmul = (left, right) => check('MatMul', [floats(left), floats(right)]);

  describe('with every width up to 40', () => {
    for (const columns of sequence(40, (index) => index + 1)) {
      const depth = integer(1, 40);
      matmul([(columns % 13) + 1, depth], [depth, columns]);
    }
  });

  describe('larger than a cache block', () => {
    for (const [rows, depth, columns] of [
      [1, 384, 1001],
      [130, 67, 259],
      [7, 2100, 29],
      [517, 5, 3],
      [128, 384, 384],
    ]) {
      matmul([rows, depth], [depth, columns]);
    }
  });

  describe('with vectors', () => {
    matmul([7], [7]);
    matmul([7], [7, 5]);
    matmul([5, 7], [7]);
    matmul([7], [2, 3, 7, 5]);
    matmul([2, 3, 5, 7], [7]);
  });

  describe('with batches that broadcast', () => {
    matmul([2, 5, 7], [7, 13]);
    matmul([5, 7], [3, 7, 13]);
    matmul([2, 3, 5, 7], [2, 3, 7, 4]);
    matmul([2, 1, 5, 7], [3, 7, 4]);
    matmul([1, 3, 1, 2, 7], [2, 1, 4, 7, 17]);
    matmul([4, 7], [1, 1, 7, 3]);
  });

  describe('with empty operands', () => {
    for (const [left, right] of [
      [
        [0, 4],
        [4, 3],
      ],
      [
        [2, 4],
        [4, 0],
      ],
      [
        [2, 0],
        [0, 3],
      ],
      [
        [0, 2, 4],
        [4, 3],
      ],
    ]) {
      checkByEvaluator('MatMul', [floats(left), floats(right)]);
    }
  });

  describe('keeps NaN and infinities to their rows and columns', () => {
    const left = f32([1, 2, NaN, 1, Infinity, 1, 0, 1], [4, 2]);
    const right = f32([1, 0, -Infinity, 1, 1, 1], [2, 3]);
    const product = [3, 2, -Infinity, NaN, NaN, NaN, Infinity, NaN, -Infinity, 1, 1, NaN];
    check('MatMul', [left, right], {}, { expected: [f32(product, [4, 3])] });
  });

  describe('on other types', () => {
    for (const dtype of ['float64', 'float16', 'int32', 'int64', 'uint32']) {
      checkByEvaluator('MatMul', [typed(dtype, [2, 3, 5]), typed(dtype, [5, 7])]);
    }
    checkByEvaluator('MatMul', [i64([2n ** 55n, 1], [1, 2]), i64([3, 1], [2, 1])]);
  });
});

describe('Gemm', () => {
  for (const [transA, transB] of [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ]) {
    const [rows, depth, columns] = [integer(2, 9), integer(1, 40), integer(2, 40)];
    const a = floats(transA ? [depth, rows] : [rows, depth]);
    const b = floats(transB ? [columns, depth] : [depth, columns]);
    check('Gemm', [a, b], { transA, transB, alpha: 0.5 });
    for (const bias of [[], [1], [columns], [1, columns], [rows, 1], [rows, columns]]) {
      const [alpha, beta] = [pick([undefined, -1.5]), pick([undefined, 0, 0.25])];
      check('Gemm', [a, b, floats(bias)], { transA, transB, alpha, beta });
    }
  }
  check(
    'Gemm',
    [floats([1, 1280]), floats([100, 1280]), floats([100])],
    { transB: 1 },
    { opset: 9 },
  );
  check('Gemm', [floats([2, 3]), floats([3, 4]), null]);
  checkByEvaluator('Gemm', [floats([2, 0]), floats([0, 3]), floats([3])], { beta: 2 });
});
