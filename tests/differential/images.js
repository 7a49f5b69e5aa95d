// Steps on images, and the blocks that vision models make of them.

import { f32, i32, i64, sequence, sizeOf } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { activate, combine, fusedActivation, reduce } from './arithmetic.js';
import { encodingOf } from './drawing.js';
import { pad } from './movement.js';

/** Puts one thing for each axis in the order of the format. */
const inLayout = (draw, batch, [height, width], channels) =>
  draw.isOnnx ? [batch, channels, height, width] : [batch, height, width, channels];

function partsOf(draw, { shape: [batch, ...rest] }) {
  const channels = draw.isOnnx ? rest.shift() : rest.pop();
  return { batch, sides: rest, channels };
}

function takeImage(draw, { mayQuantize = true } = {}) {
  if (mayQuantize) draw.mayQuantize();
  const sides = () =>
    draw.isLarge ? draw.integers(2, 60, 120) : draw.integers(2, 1, draw.pick([5, 12, 24]));
  const newShape = () => inLayout(draw, draw.pick([1, 1, 2, 3]), sides(), draw.channels());
  return draw.take({ ranks: [4], newShape });
}

/** A window that fits, the sides of its result, and its attributes in both formats. */
function slide(draw, sides, { kernel, strides = [1, 1], dilations = [1, 1], keepsSize }) {
  const spans = kernel.map((size, axis) => (size - 1) * dilations[axis] + 1);
  const isSame = keepsSize || spans.some((span, axis) => span > sides[axis]) || draw.chance(0.6);
  const margins = spans.map((span, axis) => {
    const overhang = (Math.ceil(sides[axis] / strides[axis]) - 1) * strides[axis] + span;
    const total = isSame ? Math.max(overhang - sides[axis], 0) : 0;
    const pair = [total >> 1, total - (total >> 1)];
    if (!draw.isOnnx || keepsSize || !isSame) return pair;
    return pair.map((least) => draw.integer(least, Math.max(least, kernel[axis] - 1)));
  });
  return {
    sides: margins.map(
      ([before, after], axis) =>
        Math.floor((before + sides[axis] + after - spans[axis]) / strides[axis]) + 1,
    ),
    onnx: { strides, pads: [0, 1].flatMap((side) => margins.map((pair) => pair[side])) },
    tflite: { padding: isSame ? 'SAME' : 'VALID', strideH: strides[0], strideW: strides[1] },
  };
}

function anyWindow(draw) {
  const square = (choices) => Array(2).fill(draw.pick(choices));
  if (draw.chance(0.7)) return { kernel: square([1, 3, 3, 3, 5]), strides: square([1, 1, 2]) };
  const dilations = draw.integers(2, 1, draw.pick([1, 3]));
  return { kernel: draw.integers(2, 1, 5), strides: draw.integers(2, 1, 3), dilations };
}

function convolve(draw, x, { outputs, groups = 1, ...window }) {
  const { batch, sides, channels } = partsOf(draw, x);
  const { kernel, dilations = [1, 1] } = window;
  const slid = slide(draw, sides, window);
  const weightCount = outputs * (channels / groups) * sizeOf(kernel);
  draw.require(weightCount < 50_000 && batch * sizeOf(slid.sides) * weightCount < 5e7);
  const isDepthwise = !draw.isOnnx && groups === channels && groups > 1;
  const [weights, bias] = isDepthwise
    ? draw.layer(x, [1, ...kernel, outputs], 3)
    : draw.layer(x, inLayout(draw, outputs, kernel, channels / groups), 0);
  const shape = inLayout(draw, batch, slid.sides, outputs);
  const attributes = { ...slid.onnx, dilations, group: groups };

  if (draw.isOnnx && draw.isQuantized && draw.chance(0.3)) {
    const operands = [x, weights].flatMap(({ stored }) => [stored, ...encodingOf(stored)]);
    const spell = (encoding) =>
      op('QLinearConv', [...operands, ...encoding, bias.stored], attributes);
    return draw.add({ shape, onnx: spell });
  }
  return draw.add({
    shape,
    onnx: op('Conv', draw.chance(0.8) ? [x, weights, bias] : [x, weights], attributes),
    tflite: op(isDepthwise ? 'DEPTHWISE_CONV_2D' : 'CONV_2D', [x, weights, bias], {
      ...slid.tflite,
      dilationH: dilations[0],
      dilationW: dilations[1],
      depthMultiplier: outputs / channels,
      activation: fusedActivation(draw),
    }),
  });
}

const pointwise = (draw, x, outputs) => convolve(draw, x, { outputs, kernel: [1, 1] });
const relu6 = (draw, x) => (draw.isOnnx ? activate(draw, x) : x);

function squeezeAndExcite(draw, x) {
  const means = reduce(draw, x, draw.isOnnx ? [2, 3] : [1, 2], true);
  const squeezed = relu6(draw, pointwise(draw, means, draw.integer(1, 12)));
  const excited = pointwise(draw, squeezed, partsOf(draw, x).channels);
  return combine(draw, 'Mul', x, activate(draw, excited, ['Sigmoid', 'LOGISTIC', [0, 1]]));
}

export const IMAGES = {
  convolution: (draw) =>
    convolve(draw, takeImage(draw), { outputs: draw.channels(), ...anyWindow(draw) }),

  pointwise: (draw) => pointwise(draw, takeImage(draw), draw.channels()),

  depthwise(draw) {
    const x = takeImage(draw);
    const groups = partsOf(draw, x).channels;
    convolve(draw, x, { outputs: groups * draw.pick([1, 1, 1, 2]), groups, ...anyWindow(draw) });
  },

  grouped(draw) {
    const x = takeImage(draw);
    const groups = draw.integer(2, 4);
    draw.require(partsOf(draw, x).channels % groups === 0);
    convolve(draw, x, { outputs: groups * draw.integer(1, 9), groups, ...anyWindow(draw) });
  },

  paddedConvolution(draw) {
    const margins = sequence(2, () => draw.integers(2, 0, 2));
    const x = pad(draw, takeImage(draw), inLayout(draw, [0, 0], margins, [0, 0]));
    convolve(draw, x, { outputs: draw.channels(), ...anyWindow(draw) });
  },

  /** Wide enough for Winograd. */
  residualBlock(draw) {
    const x = pointwise(draw, takeImage(draw), draw.pick([16, 32, 33, 64]));
    const same = { outputs: partsOf(draw, x).channels, kernel: [3, 3], keepsSize: true };
    combine(draw, 'Add', x, convolve(draw, relu6(draw, convolve(draw, x, same)), same));
  },

  invertedResidual(draw) {
    const x = takeImage(draw);
    const groups = draw.pick([8, 24, 30, 48, 72]);
    const [size, stride] = [draw.pick([3, 3, 5]), draw.pick([1, 1, 2])];
    const window = { kernel: [size, size], strides: [stride, stride], keepsSize: stride === 1 };
    const expanded = relu6(draw, pointwise(draw, x, groups));
    let y = relu6(draw, convolve(draw, expanded, { outputs: groups, groups, ...window }));
    if (draw.chance(0.3)) y = squeezeAndExcite(draw, y);
    y = pointwise(draw, y, partsOf(draw, x).channels);
    if (stride === 1) combine(draw, 'Add', x, y);
  },

  squeezeAndExcite: (draw) => squeezeAndExcite(draw, takeImage(draw)),

  transposedConvolution(draw) {
    const x = takeImage(draw);
    const { batch, sides, channels } = partsOf(draw, x);
    const [kernel, strides] = [draw.integers(2, 1, 4), draw.integers(2, 1, 3)];
    const outputs = draw.integer(1, 20);
    const [weights, bias] = draw.isOnnx
      ? draw.layer(x, [channels, outputs, ...kernel], 1)
      : draw.layer(x, [outputs, ...kernel, channels], 0);
    const isSame = !draw.isOnnx && draw.chance();
    const pads = sequence(4, (at) =>
      draw.isOnnx ? draw.integer(0, (kernel[at % 2] - 1) >> 1) : 0,
    );
    const grown = sides.map((side, axis) => {
      const last = isSame ? strides[axis] : kernel[axis] - pads[axis] - pads[axis + 2];
      return (side - 1) * strides[axis] + last;
    });
    const shape = inLayout(draw, batch, grown, outputs);
    draw.add({
      shape,
      onnx: op('ConvTranspose', [x, weights, bias], { strides, pads }),
      tflite: op('TRANSPOSE_CONV', [i32(shape), weights, x, bias], {
        padding: isSame ? 'SAME' : 'VALID',
        strideH: strides[0],
        strideW: strides[1],
      }),
    });
  },

  pool(draw) {
    const x = takeImage(draw);
    const { batch, sides, channels } = partsOf(draw, x);
    const kernel = draw.integers(2, 1, 4);
    const slid = slide(draw, sides, { kernel, strides: draw.integers(2, 1, 3) });
    const isMax = draw.chance();
    const counting = isMax ? {} : { count_include_pad: draw.integer(0, 1) };
    const [filterH, filterW] = kernel;
    draw.add({
      shape: inLayout(draw, batch, slid.sides, channels),
      ...(isMax ? { moves: x } : { quantization: x.quantization }),
      onnx: op(isMax ? 'MaxPool' : 'AveragePool', [x], {
        ...slid.onnx,
        ...counting,
        kernel_shape: kernel,
      }),
      tflite: op(isMax ? 'MAX_POOL_2D' : 'AVERAGE_POOL_2D', [x], {
        ...slid.tflite,
        filterH,
        filterW,
      }),
    });
  },

  resize(draw) {
    const x = takeImage(draw);
    const { batch, sides, channels } = partsOf(draw, x);
    const isNearest = draw.chance();
    // The nearest pixel must not hang on a rounding. And LiteRT's int8 kernel keeps ten bits of a
    // coordinate, which at other ratios takes it two steps from its own float kernel.
    const isExact = isNearest || (!draw.isOnnx && x.dtype === 'int8');
    const ratios = isNearest ? [1, 2, 3] : [1, 2, 4];
    const resized = sides.map((side) => (isExact ? side * draw.pick(ratios) : draw.integer(2, 20)));
    const shape = inLayout(draw, batch, resized, channels);
    const mode = draw.pick(['half_pixel', 'asymmetric', ...(isExact ? [] : ['align_corners'])]);
    draw.add({
      shape,
      ...(isNearest ? { moves: x } : { quantization: x.quantization }),
      onnx: op('Resize', [x, null, null, i64(shape)], {
        mode: isNearest ? 'nearest' : 'linear',
        coordinate_transformation_mode: mode,
      }),
      tflite: op(isNearest ? 'RESIZE_NEAREST_NEIGHBOR' : 'RESIZE_BILINEAR', [x, i32(resized)], {
        alignCorners: mode === 'align_corners',
        halfPixelCenters: mode === 'half_pixel',
      }),
    });
  },

  depthToSpace(draw) {
    const x = takeImage(draw);
    const { batch, sides, channels } = partsOf(draw, x);
    draw.require(channels % 4 === 0);
    draw.add({
      shape: inLayout(draw, batch, [2 * sides[0], 2 * sides[1]], channels / 4),
      moves: x,
      onnx: op('DepthToSpace', [x], { blocksize: 2, mode: draw.pick(['DCR', 'CRD']) }),
      tflite: op('DEPTH_TO_SPACE', [x], { blockSize: 2 }),
    });
  },

  byChannel(draw) {
    const x = takeImage(draw, { mayQuantize: false });
    const { channels } = partsOf(draw, x);
    const list = (range) => draw.floats([channels], range);
    const slopes = draw.floats(inLayout(draw, 1, [1, 1], channels).slice(1));
    const onnx = draw.pick([
      op('BatchNormalization', [x, list(), list(), list(), list([0.5, 2])]),
      op('InstanceNormalization', [x, list(), list()], { epsilon: 0.1 }),
      op('PRelu', [x, slopes]),
      op('Add', [op('Mul', [x, slopes]), f32(0.5)]),
    ]);
    draw.add({ shape: x.shape, onnx, tflite: op('PRELU', [x, slopes]) });
  },
};
