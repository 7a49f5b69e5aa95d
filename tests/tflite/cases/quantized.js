import { array, i32, sequence } from '../../support/arrays.js';
import { EXACT } from '../../support/close.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester } from '../../support/tflite-operator.js';

const { floats, typed } = seededRandom(11);
const check = operatorTester({ tolerance: { steps: 1 } });
const checkExactly = operatorTester({ tolerance: EXACT });

const RANGES = { uint8: [0, 255], int8: [-128, 127], int16: [-32768, 32767] };

describe.each(Object.keys(RANGES))('quantised to %s', (dtype) => {
  const [lowest, highest] = RANGES[dtype];
  const isWide = dtype === 'int16';

  /** The parameters that cover a range of real numbers. Those of int16 are symmetric. */
  function covering(min, max) {
    const scale = isWide ? Math.max(-min, max) / 32768 : (max - min) / 256;
    return { scale: [scale], zeroPoint: [isWide ? 0 : Math.round(lowest - min / scale)] };
  }
  const data = (shape, min = -3, max = 5) => ({
    ...typed(dtype, shape, [lowest, highest]),
    quantization: covering(min, max),
  });
  const giving = (min, max, count = 1) => ({
    results: sequence(count, () => ({ dtype, quantization: covering(min, max) })),
  });
  const unchanged = giving(-3, 5);

  /** Weights and a bias for `x`. Only uint8 has one scale for all the channels. */
  function layer(x, shape, axis) {
    const channels = shape[axis];
    const isPerTensor = dtype === 'uint8';
    const scale = isPerTensor ? [0.002] : [...floats([channels], [0.001, 0.003]).data];
    const zeroPoint = scale.map(() => (isPerTensor ? 120 : 0));
    const weights = isPerTensor ? typed(dtype, shape, [0, 255]) : typed('int8', shape, [-127, 127]);
    const biasScale = scale.map((each) => each * x.quantization.scale[0]);
    return [
      { ...weights, quantization: { scale, zeroPoint, axis } },
      {
        ...typed(isWide ? 'int64' : 'int32', [channels], [-9999, 9999]),
        quantization: { scale: biasScale, zeroPoint: scale.map(() => 0) },
      },
    ];
  }

  describe('products', () => {
    for (const [padding, stride, activation] of [
      ['SAME', 1, 'NONE'],
      ['SAME', 2, 'RELU6'],
      ['VALID', 1, 'RELU'],
    ]) {
      const x = data([2, 7, 6, 19]);
      const options = { padding, strideH: stride, strideW: stride, activation, ...giving(-8, 9) };
      check('CONV_2D', [x, ...layer(x, [21, 3, 3, 19], 0)], options);
      check('CONV_2D', [x, ...layer(x, [9, 1, 1, 19], 0)], options);
      check('DEPTHWISE_CONV_2D', [x, ...layer(x, [1, 3, 3, 19], 3)], options);
      check('DEPTHWISE_CONV_2D', [x, ...layer(x, [1, 2, 3, 38], 3)], options);
      check('FULLY_CONNECTED', [x, ...layer(x, [13, 38], 0)], { activation, ...giving(-8, 9) });
    }
    const x = data([1, 3, 4, 5]);
    const [weights, bias] = layer(x, [6, 3, 3, 5], 0);
    const doubling = { padding: 'SAME', strideH: 2, strideW: 2, ...giving(-4, 4) };
    check('TRANSPOSE_CONV', [i32([1, 6, 8, 6]), weights, x, bias], doubling);
    if (dtype !== 'uint8') {
      check('BATCH_MATMUL', [data([2, 3, 9]), data([2, 9, 5], -1, 1)], giving(-20, 20));
    }
  });

  describe('arithmetic', () => {
    for (const type of ['ADD', 'SUB', 'MUL']) {
      check(type, [data([3, 5, 9]), data([3, 5, 9], -1, 2)], giving(-6, 7));
      check(type, [data([3, 5, 9]), data([9], -1, 2)], { activation: 'RELU', ...giving(-1, 7) });
    }
    for (const type of ['MAXIMUM', 'MINIMUM']) check(type, [data([4, 9]), data([9])], unchanged);
    for (const type of ['MEAN', 'SUM'])
      check(type, [data([2, 4, 3, 9]), i32([1, 2])], giving(-9, 30));
    check('REDUCE_MAX', [data([2, 4, 9]), i32([1])], unchanged);
    for (const type of ['AVERAGE_POOL_2D', 'MAX_POOL_2D']) {
      const window = { padding: 'SAME', strideH: 2, strideW: 2, filterH: 3, filterW: 2 };
      check(type, [data([2, 7, 6, 19])], { ...window, ...unchanged });
    }
    check('RESIZE_NEAREST_NEIGHBOR', [data([1, 3, 4, 5]), i32([5, 9])], unchanged);
    for (const type of ['RELU', 'RELU6']) check(type, [data([300], -8, 8)], giving(0, 7));
    check('LEAKY_RELU', [data([300])], { alpha: 0.2, ...giving(-1, 5) });
  });

  // LiteRT's int16 kernels for these interpolate in tables, and are themselves many steps off.
  if (!isWide) {
    describe('curves', () => {
      check('LOGISTIC', [data([300])], giving(0, 1));
      check('TANH', [data([300])], giving(-1, 1));
      check('HARD_SWISH', [data([300])], giving(-1, 5));
      check('GELU', [data([300])], giving(-1, 5));
      check('SOFTMAX', [data([9, 7])], { beta: 1, ...giving(0, 1) });
      check('L2_NORMALIZATION', [data([9, 7])], giving(-1, 1));
      check('PRELU', [data([1, 4, 5, 6]), data([1, 1, 6], -1, 1)], giving(-3, 6));
      check('RESIZE_BILINEAR', [data([1, 3, 4, 5]), i32([6, 8])], unchanged);
      check('GREATER', [data([9, 7]), data([7], -1, 2.1)], { dtype: 'bool' });
      check('ARG_MAX', [data([9, 7]), i32(1)], { dtype: 'int32' });
    });
  }

  describe('conversions', () => {
    check('QUANTIZE', [floats([300], [-4, 6])], unchanged);
    checkExactly('DEQUANTIZE', [data([300])], { dtype: 'float32' });
    const int8 = { dtype: 'int8', quantization: { scale: [0.05], zeroPoint: [-20] } };
    check('QUANTIZE', [data([300])], { results: [int8] });
  });

  describe('movers keep the integers', () => {
    const x = data([2, 4, 6, 3]);
    checkExactly('RESHAPE', [x, i32([8, -1])], { omitOptions: true, ...unchanged });
    checkExactly('TRANSPOSE', [x, i32([0, 3, 1, 2])], unchanged);
    checkExactly('SPLIT', [i32(2), x], { numSplits: 2, ...giving(-3, 5, 2) });
    checkExactly('CONCATENATION', [x, data([2, 4, 6, 5])], { axis: 3, ...unchanged });
    checkExactly('GATHER', [x, i32([3, 0])], { axis: 1, ...unchanged });
    // These two fill with the zero point.
    checkExactly('PAD', [x, i32([0, 0, 1, 2, 2, 1, 0, 0], [4, 2])], unchanged);
    checkExactly('SPACE_TO_BATCH_ND', [x, i32([2, 2]), i32([1, 1, 0, 2], [2, 2])], unchanged);

    if (dtype === 'uint8') {
      checkExactly('RESHAPE', [x, i32([-1])], { omitOptions: true, ...giving(-1, 1) });
      check('CONCATENATION', [x, data([2, 4, 6, 5], -1, 9)], { axis: 3, ...unchanged });
    }
  });
});

describe('QUANTIZE takes ties away from zero', () => {
  const results = [{ dtype: 'int8', quantization: { scale: [0.5], zeroPoint: [3] } }];
  checkExactly('QUANTIZE', [array('float32', [-1.25, -0.25, 0.25, 0.75, 1.25, 999])], { results });
});
