import { bytesOf, i32, sequence } from '../../support/arrays.js';
import { SUMMED } from '../../support/close.js';
import { buildGraph, op, opWithOutputs } from '../../support/graph.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester, testGraph } from '../../support/tflite-operator.js';
import { RAGGED_CHANNELS } from '../../support/windows.js';

const { floats, integer, pick, chance } = seededRandom(1);
const check = operatorTester({ tolerance: SUMMED });

const ACTIVATIONS = ['NONE', 'RELU', 'RELU6', 'RELU_N1_TO_1'];
// Wide enough that every activation clamps some results.
const WIDE = [-4, 4];

const randomStrides = () => ({
  padding: pick(['SAME', 'VALID']),
  strideH: integer(1, 3),
  strideW: integer(1, 3),
  activation: pick(ACTIVATIONS),
});

function randomWindow() {
  const kernel = [integer(1, 5), integer(1, 5)];
  const [dilationH, dilationW] = chance(0.3) ? [integer(1, 3), integer(1, 3)] : [1, 1];
  const image = [kernel[0] * dilationH + integer(0, 8), kernel[1] * dilationW + integer(0, 8)];
  return { kernel, image, options: { ...randomStrides(), dilationH, dilationW } };
}

const same = (stride) => ({ padding: 'SAME', strideH: stride, strideW: stride });

describe('CONV_2D', () => {
  function checkConv(input, filter, options) {
    check('CONV_2D', [floats(input, WIDE), floats(filter), floats([filter[0]])], options);
  }

  for (const channels of RAGGED_CHANNELS) {
    for (const { kernel, image, options } of sequence(2, randomWindow)) {
      checkConv(
        [integer(1, 2), ...image, channels],
        [integer(1, 40), ...kernel, channels],
        options,
      );
    }
    checkConv([1, 5, 7, channels], [pick(RAGGED_CHANNELS), 1, 1, channels], same(1));
  }
  checkConv([1, 14, 13, 64], [48, 3, 3, 64], same(1));
  checkConv([1, 16, 16, 3], [16, 3, 3, 3], same(2));
  checkConv([1, 2, 1, 3], [4, 5, 5, 3], same(1));

  describe('in groups, which only the shapes tell', () => {
    checkConv([1, 6, 7, 12], [9, 3, 3, 4], same(1));
    checkConv([2, 6, 7, 4], [4, 2, 3, 1], same(2));
  });
});

describe('DEPTHWISE_CONV_2D', () => {
  function checkDepthwise(input, kernel, depthMultiplier, options) {
    const channels = input[3] * depthMultiplier;
    const operands = [floats(input, WIDE), floats([1, ...kernel, channels]), floats([channels])];
    check('DEPTHWISE_CONV_2D', operands, { ...options, depthMultiplier });
  }

  for (const channels of RAGGED_CHANNELS) {
    for (const { kernel, image, options } of sequence(2, randomWindow)) {
      checkDepthwise([integer(1, 2), ...image, channels], kernel, pick([1, 1, 2, 3]), options);
    }
    for (const size of [3, 5]) {
      const input = [1, integer(1, 12), integer(1, 12), channels];
      checkDepthwise(input, [size, size], 1, { ...same(integer(1, 2)), activation: 'RELU6' });
    }
  }

  describe('with the multiplier left to the shapes', () => {
    const operands = [floats([1, 4, 5, 3]), floats([1, 3, 3, 6]), floats([6])];
    check('DEPTHWISE_CONV_2D', operands, { ...same(1), depthMultiplier: 0 });
  });
});

describe('TRANSPOSE_CONV', () => {
  for (const channels of RAGGED_CHANNELS) {
    for (const hasBias of [false, true]) {
      const options = randomStrides();
      const [kernelH, kernelW, outChannels] = [integer(1, 4), integer(1, 4), integer(1, 20)];
      const [batch, height, width] = [
        integer(1, 2),
        kernelH + integer(0, 9),
        kernelW + integer(0, 9),
      ];
      // The input is what the matching convolution would make of the output.
      const shrink = (length, kernel, stride) =>
        Math.ceil((options.padding === 'SAME' ? length : length - kernel + 1) / stride);
      const image = [
        shrink(height, kernelH, options.strideH),
        shrink(width, kernelW, options.strideW),
      ];
      const operands = [
        i32([batch, height, width, outChannels]),
        floats([outChannels, kernelH, kernelW, channels]),
        floats([batch, ...image, channels], WIDE),
      ];
      check('TRANSPOSE_CONV', hasBias ? [...operands, floats([outChannels])] : operands, options);
    }
  }
});

describe("MediaPipe's Convolution2DTransposeBias", () => {
  const [SAME, VALID] = [1, 2];
  for (const [padding, strideW, strideH, kernel, channels, outChannels] of [
    [SAME, 2, 2, [2, 2], 16, 1],
    [SAME, 2, 2, [3, 3], 5, 7],
    [SAME, 2, 2, [4, 4], 9, 18],
    [SAME, 1, 2, [3, 2], 3, 4],
    [VALID, 2, 2, [2, 2], 8, 3],
    [VALID, 3, 2, [3, 4], 6, 5],
  ]) {
    const filter = floats([outChannels, ...kernel, channels]);
    const operands = [floats([1, 5, 6, channels]), filter, floats([outChannels])];
    // The options are a C struct of three integers.
    const customOptions = bytesOf(i32([padding, strideW, strideH]));
    const stretch = (length, size, stride) =>
      padding === SAME ? length * stride : (length - 1) * stride + size;
    const outputShape = [
      1,
      stretch(5, kernel[0], strideH),
      stretch(6, kernel[1], strideW),
      outChannels,
    ];
    check('Convolution2DTransposeBias', operands, { customOptions }, { outputShape });
  }
});

describe.each(['AVERAGE_POOL_2D', 'L2_POOL_2D', 'MAX_POOL_2D'])('%s', (type) => {
  for (const channels of RAGGED_CHANNELS) {
    const [filterH, filterW] = [integer(1, 4), integer(1, 4)];
    const input = [integer(1, 2), filterH + integer(0, 8), filterW + integer(0, 8), channels];
    check(type, [floats(input, [-8, 8])], { ...randomStrides(), filterH, filterW });
  }
  describe('ignores its padding', () => {
    check(type, [floats([1, 5, 4, 6], [-3, -1])], { ...same(2), filterH: 3, filterW: 3 });
    check(type, [floats([1, 2, 2, 6], [-3, -1])], { ...same(1), filterH: 7, filterW: 6 });
  });
  check(type, [floats([2, 7, 7, 37])], { ...same(7), padding: 'VALID', filterH: 7, filterW: 7 });
});

describe('in three dimensions', () => {
  for (const padding of ['SAME', 'VALID']) {
    const options = { padding, strideD: 2, strideH: 1, strideW: 3, activation: 'RELU6' };
    const operands = [floats([2, 5, 6, 7, 3], WIDE), floats([2, 3, 2, 3, 5]), floats([5])];
    check('CONV_3D', operands, options);
    check('CONV_3D', operands.slice(0, 2), { ...options, dilationD: 2, dilationW: 3 });

    const image = floats(padding === 'SAME' ? [2, 3, 6, 3, 5] : [2, 2, 4, 2, 5], WIDE);
    check('CONV_3D_TRANSPOSE', [i32([2, 5, 6, 7, 3]), operands[1], image, floats([3])], options);
  }
});

// What an index means is private to the pair, and XNNPACK has a meaning of its own.
describe("MediaPipe's pooling with indices, and its unpooling", () => {
  const [SAME, VALID] = [1, 2];
  for (const [padding, height, width] of [
    [SAME, 2, 2],
    [VALID, 3, 2],
  ]) {
    const optionsWith = (mode) => bytesOf(i32([mode, width, height, width, height, 0, 0, 0, 0, 0]));
    const [small, large] = [{ shape: [1, 3, 4, 5] }, { shape: [1, 3 * height, 4 * width, 5] }];
    const [pooled, places] = opWithOutputs(2, 'MaxPoolingWithArgmax2D', ['x'], {
      customOptions: optionsWith(padding),
      results: [small, small],
    });
    const spread = op('MaxUnpooling2D', [pooled, places], {
      customOptions: optionsWith(VALID),
      results: [large],
    });
    const feeds = { x: floats(large.shape) };
    testGraph(`${height} by ${width}`, buildGraph(feeds, { pooled, spread }), [{ feeds }], {
      referenceKernels: false,
    });
  }
});
