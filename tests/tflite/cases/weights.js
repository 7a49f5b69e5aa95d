// The ways that a file stores weights in fewer bytes.

import { array, i32, sequence, sizeOf } from '../../support/arrays.js';
import { EXACT, SUMMED } from '../../support/close.js';
import { buildGraph, op } from '../../support/graph.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester, testGraph } from '../../support/tflite-operator.js';

const { floats, typed, chance } = seededRandom(12);

function perChannel(value, axis = 0) {
  const scale = [...floats([value.shape[axis]], [0.005, 0.02]).data];
  return { ...value, quantization: { scale, zeroPoint: scale.map(() => 0), axis } };
}

const int8 = (...shape) => typed('int8', shape, [-127, 127]);
const int4 = (...shape) => ({
  ...typed('uint8', [Math.ceil(sizeOf(shape) / 2)], [0, 255]),
  dtype: 'int4',
  shape,
});

const SAME = { padding: 'SAME', strideH: 1, strideW: 1 };

// LiteRT's kernels differ in how they round the activations. These are its default ones.
describe('dynamic range', () => {
  const check = operatorTester({ tolerance: SUMMED, referenceKernels: false });
  const image = floats([2, 5, 4, 6], [-1, 3]);
  check('FULLY_CONNECTED', [floats([3, 20], [-1, 3]), perChannel(int8(7, 20)), floats([7])]);
  for (const size of [3, 1]) {
    const operands = [image, perChannel(int8(7, size, size, 6)), floats([7])];
    check('CONV_2D', operands, SAME, { outputShape: [2, 5, 4, 7] });
  }
  check('DEPTHWISE_CONV_2D', [image, perChannel(int8(1, 3, 3, 6), 3), floats([6])], {
    ...SAME,
    depthMultiplier: 1,
  });
  const operands = [floats([3, 20], [-1, 3]), perChannel(int4(7, 20)), floats([7])];
  check('FULLY_CONNECTED', operands, {}, { fixedOperands: true });
});

describe('int4 weights in blocks', () => {
  const details = { scales: 'scales', blockSize: 32 };
  const weights = { ...int4(3, 64), quantization: { detailsType: 2, details } };
  const feeds = { x: floats([2, 64], [-1, 3]) };
  const y = op('FULLY_CONNECTED', ['x', weights, floats([3])], { results: [{ shape: [2, 3] }] });
  const graph = buildGraph(feeds, { y });
  // XNNPACK keeps only the first bits of a scale.
  graph.constants.scales = array('float16', [0.5, 0.125, 0.75, 0.25, 1, 0.375], [3, 2]);
  testGraph('FULLY_CONNECTED', graph, [{ feeds }], { tolerance: SUMMED, referenceKernels: false });
});

describe('quantised tables', () => {
  const check = operatorTester({ fixedOperands: true });
  const perTensor = { ...int8(5, 6), quantization: { scale: [0.01], zeroPoint: [0] } };
  for (const table of [perTensor, perChannel(int8(5, 6)), perChannel(int4(5, 6))]) {
    check('EMBEDDING_LOOKUP', [i32([4, 0, 4, 2]), table], { dtype: 'float32' });
  }
});

describe('int4 weights with int8 activations', () => {
  const check = operatorTester({ tolerance: { steps: 1 }, fixedOperands: true });
  const quantization = { scale: [0.05], zeroPoint: [-7] };
  const weights = perChannel(int4(5, 3, 3, 3));
  const { scale, zeroPoint } = weights.quantization;
  const bias = {
    ...typed('int32', [5], [-999, 999]),
    quantization: { scale: scale.map((each) => each * 0.05), zeroPoint },
  };
  const x = { ...int8(1, 4, 5, 3), quantization };
  check('CONV_2D', [x, weights, bias], { ...SAME, results: [{ quantization }] });
});

describe('sparse weights', () => {
  const [ROWS, COLUMNS] = [6, 16];
  const INDEX_LISTS = { int32: 1, uint16: 2, uint8: 3 };

  /** A matrix in compressed rows of blocks, half of which are there. */
  function sparse(dtype, [height, width], indexType) {
    const rows = sequence(ROWS / height, () => sequence(COLUMNS / width).filter(() => chance()));
    const segments = sequence(rows.length + 1, (end) => rows.slice(0, end).flat().length);
    const blocked = [0, 1].filter((axis) => [height, width][axis] > 1);
    const levels = [
      { denseSize: rows.length },
      {
        isCompressed: true,
        segmentsType: INDEX_LISTS[indexType],
        segments: { values: segments },
        indicesType: INDEX_LISTS[indexType],
        indices: { values: rows.flat() },
      },
      ...blocked.map((axis) => ({ denseSize: [height, width][axis] })),
    ];
    return {
      ...typed(dtype, [segments.at(-1) * height * width]),
      shape: [ROWS, COLUMNS],
      sparsity: { traversalOrder: sequence(levels.length), blockMap: blocked, levels },
    };
  }

  const zero = { x: array('float32', [0]) };
  for (const [dtype, block, indexType] of [
    ['float32', [1, 1], 'int32'],
    ['float32', [2, 4], 'uint8'],
    ['float16', [1, 4], 'uint16'],
  ]) {
    const dense = op('DENSIFY', [sparse(dtype, block, indexType)]);
    const weights = dtype === 'float16' ? op('DEQUANTIZE', [dense], { dtype: 'float32' }) : dense;
    const graph = buildGraph(zero, { y: op('ADD', [weights, 'x']) });
    testGraph(`DENSIFY of ${dtype} in blocks of ${block}`, graph, [{ feeds: zero }], {
      tolerance: EXACT,
    });
  }

  const check = operatorTester({ tolerance: SUMMED, fixedOperands: true });
  check('FULLY_CONNECTED', [
    floats([3, COLUMNS]),
    sparse('float32', [1, 4], 'int32'),
    floats([ROWS]),
  ]);
});
