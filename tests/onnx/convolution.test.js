import { SUMMED } from '../support/close.js';
import { operatorTester } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { RAGGED_CHANNELS, randomWindow } from '../support/windows.js';

const random = seededRandom(5);
const { floats, typed, integer, pick, chance } = random;
const check = operatorTester({ tolerance: SUMMED });

const AUTO_PADS = ['SAME_UPPER', 'SAME_LOWER', 'VALID'];
const padded = (amount) => ({ pads: Array(4).fill(amount) });

function checkWithBiasOrNot(type, [input, weights], outChannels, attributes, options) {
  const bias = chance(0.7) ? [floats([outChannels])] : [];
  check(type, [floats(input), floats(weights), ...bias], attributes, options);
}

describe('Conv', () => {
  const conv = (input, weights, attributes, options) =>
    checkWithBiasOrNot('Conv', [input, weights], weights[0], attributes, options);

  function randomConv(rank, group, inPerGroup, outPerGroup) {
    const { kernel, image, attributes } = randomWindow(random, rank);
    const kernelShape = chance() ? kernel : undefined;
    conv(
      [integer(1, 2), group * inPerGroup, ...image],
      [group * outPerGroup, inPerGroup, ...kernel],
      { ...attributes, group, kernel_shape: kernelShape },
    );
  }

  describe.each([1, 2, 3])('in %i dimensions', (rank) => {
    for (let count = rank === 2 ? 20 : 5; count > 0; count--) {
      randomConv(rank, 1, integer(1, 40), integer(1, 40));
      randomConv(rank, integer(2, 4), integer(1, 9), integer(1, 13));
      randomConv(rank, integer(2, 40), 1, pick([1, 1, 2, 3]));
    }
  });

  describe('pointwise', () => {
    for (const channels of RAGGED_CHANNELS) {
      conv(
        [integer(1, 2), channels, integer(1, 7), integer(1, 7)],
        [pick(RAGGED_CHANNELS), channels, 1, 1],
      );
    }
    conv([1, 9, 7, 8], [14, 9, 1, 1], { strides: [2, 2] });
    conv([1, 9, 3, 4], [14, 9, 1, 1], padded(1));
    conv([1, 700, 5, 5], [130, 700, 1, 1]);
  });

  describe.each([3, 4, 5, 7, 11])('depthwise of size %i', (size) => {
    for (const group of RAGGED_CHANNELS) {
      const strides = pick([
        [1, 1],
        [2, 2],
        [2, 1],
        [1, 2],
      ]);
      conv([integer(1, 2), group, integer(1, 14), integer(1, 14)], [group, 1, size, size], {
        ...padded(size >> 1),
        group,
        strides,
      });
    }
  });

  describe('3x3 at stride 1 with many channels', () => {
    conv([1, 64, 14, 14], [64, 64, 3, 3], padded(1));
    conv([2, 35, 9, 13], [50, 35, 3, 3], padded(1));
    conv([1, 128, 7, 7], [67, 128, 3, 3], padded(1));
    conv([1, 32, 31, 18], [33, 32, 3, 3]);
    conv([1, 48, 10, 11], [48, 48, 3, 3], { pads: [0, 2, 1, 0] });
    conv([1, 64, 1, 2], [64, 64, 3, 3], padded(1));
    conv([1, 96, 8, 8], [64, 48, 3, 3], { ...padded(1), group: 2 });
  });

  describe('first layers', () => {
    conv([1, 3, 33, 34], [32, 3, 3, 3], { ...padded(1), strides: [2, 2] });
    conv([1, 3, 30, 29], [19, 3, 7, 7], { ...padded(3), strides: [2, 2] });
    conv([2, 3, 32, 48], [24, 3, 16, 16], { strides: [16, 16] });
    conv([1, 1, 640], [18, 1, 256], { strides: [128] });
  });

  describe.each(AUTO_PADS)('auto_pad %s', (auto_pad) => {
    conv([1, 3, 7, 8], [5, 3, 2, 3], { auto_pad });
    conv([1, 3, 7, 8], [5, 3, 3, 3], { auto_pad, strides: [2, 2] });
    conv([1, 6, 9, 8], [6, 1, 4, 4], { auto_pad, strides: [3, 2], group: 6 });
    conv([1, 2, 10], [3, 2, 4], { auto_pad });
  });

  describe('padding wider than the kernel', () => {
    conv([1, 3, 2, 2], [5, 3, 2, 2], padded(3));
    conv([1, 5, 2, 2], [5, 1, 3, 3], { ...padded(4), group: 5 });
  });

  describe('other types and an empty batch', () => {
    conv([0, 3, 5, 5], [4, 3, 3, 3]);
    const operands = [typed('float16', [1, 3, 5, 5]), typed('float16', [4, 3, 2, 2])];
    check('Conv', operands, {}, { reference: runOnnxEvaluator, tolerance: { ofLargest: 2 ** -9 } });
  });

  describe('NaN and infinities reach only the outputs that read them', () => {
    const image = floats([1, 5, 6, 7], [0.1, 1]);
    image.data[9] = NaN;
    image.data[image.data.length - 1] = Infinity;
    check('Conv', [image, floats([7, 5, 1, 1])]);
    check('Conv', [image, floats([3, 5, 2, 2], [0.1, 1])], padded(1));
    check('Conv', [image, floats([5, 1, 3, 3])], { ...padded(1), group: 5 });
  });
});

describe('ConvTranspose', () => {
  const deconv = (input, weights, attributes = {}) =>
    checkWithBiasOrNot(
      'ConvTranspose',
      [input, weights],
      weights[1] * (attributes.group ?? 1),
      attributes,
    );

  function randomDeconv(rank, group, inPerGroup, outPerGroup) {
    const { kernel, attributes } = randomWindow(random, rank);
    const image = kernel.map((size) => size + integer(0, 3));
    const outputPadding = attributes.strides?.map((stride) => integer(0, stride - 1));
    deconv(
      [integer(1, 2), group * inPerGroup, ...image],
      [group * inPerGroup, outPerGroup, ...kernel],
      { ...attributes, group, output_padding: outputPadding },
    );
  }

  describe.each([1, 2, 3])('in %i dimensions', (rank) => {
    for (let count = rank === 2 ? 10 : 3; count > 0; count--) {
      randomDeconv(rank, 1, integer(1, 40), integer(1, 20));
      randomDeconv(rank, integer(2, 4), integer(1, 5), integer(1, 5));
      randomDeconv(rank, integer(2, 20), 1, 1);
    }
  });

  describe('upsampling layers', () => {
    deconv([1, 24, 6, 7], [24, 24, 2, 2], { strides: [2, 2] });
    deconv([1, 24, 6, 7], [24, 1, 2, 2], { strides: [2, 2] });
    deconv([1, 17, 5, 5], [17, 9, 4, 4], { strides: [2, 2], ...padded(1) });
    deconv([1, 3, 4, 4], [3, 2, 1, 1], { strides: [3, 2] });
  });

  describe.each(AUTO_PADS)('auto_pad %s', (auto_pad) => {
    deconv([1, 3, 4, 5], [3, 2, 3, 3], { auto_pad, strides: [2, 2] });
    deconv([1, 3, 4, 5], [3, 2, 2, 4], { auto_pad });
    deconv([1, 3, 4], [3, 2, 2], { auto_pad, dilations: [3] });
  });

  describe('output_shape decides the padding', () => {
    // Unpadded, the result would be 9 by 11.
    for (const output_shape of [
      [9, 11],
      [8, 10],
      [7, 8],
      [10, 12],
    ]) {
      deconv([1, 3, 4, 5], [3, 2, 3, 3], { strides: [2, 2], output_shape });
    }
    deconv([1, 3, 4, 5], [3, 2, 3, 3], {
      strides: [2, 2],
      output_shape: [8, 10],
      auto_pad: 'SAME_UPPER',
    });
  });
});
