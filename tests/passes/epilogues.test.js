// Batch norm, activations and residual adds, fused into the convolution or product before them.

import { f32, i64 } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { op } from '../support/graph.js';
import { runLanewise } from '../support/lanewise.js';
import {
  add,
  clip,
  div,
  erfGelu,
  hardSwish,
  mul,
  relu,
  silu,
  sub,
  weightedLayers,
} from '../support/layers.js';
import { onnxModel } from '../support/onnx-model.js';
import { testGraph } from '../support/passes.js';
import { seededRandom } from '../support/random.js';

const random = seededRandom(2);
const { floats } = random;
const { conv, linear, batchNorm } = weightedLayers(random);

const CHANNELS = 13;
// As wide as it has channels, so that a constant laid along the wrong axis still broadcasts.
const image = { x: floats([2, CHANNELS, 5, CHANNELS], [-3, 3]) };
const rows = { x: floats([7, CHANNELS], [-3, 3]) };
const tokens = { x: floats([2, 5, CHANNELS], [-3, 3]) };

const ACTIVATIONS = {
  Relu: relu,
  Clip: (x) => clip(x, -0.5, 1),
  LeakyRelu: (x) => op('LeakyRelu', [x], { alpha: 0.1 }),
  Sigmoid: (x) => op('Sigmoid', [x]),
  Tanh: (x) => op('Tanh', [x]),
  HardSigmoid: (x) => op('HardSigmoid', [x], { alpha: 0.3 }),
  HardSwish: (x) => op('HardSwish', [x]),
  'hard-swish spelled out': hardSwish,
  'GELU spelled out': erfGelu,
  'SiLU spelled out': silu,
};

const squareConv = (options) => conv('x', CHANNELS, CHANNELS, options);
const gemm = () =>
  op('Gemm', ['x', floats([CHANNELS, CHANNELS]), floats([CHANNELS])], { transB: 1 });

describe.each([
  ['a 3x3 convolution', 'Conv', image, () => squareConv()],
  ['a pointwise convolution', 'Conv', image, () => squareConv({ size: 1, bias: false })],
  ['a depthwise convolution', 'Conv', image, () => squareConv({ group: CHANNELS })],
  ['MatMul and a bias', 'MatMul', tokens, () => linear('x', CHANNELS, CHANNELS)],
  ['Gemm', 'MatMul', rows, gemm],
])('after %s', (_, operator, feeds, layer) => {
  const fused = { steps: [operator] };
  for (const [name, activate] of Object.entries(ACTIVATIONS)) {
    testGraph(`fuses ${name}`, feeds, { y: activate(layer()) }, fused);
  }
  testGraph('fuses a residual add', feeds, { y: add(layer(), 'x') }, fused);
  testGraph('fuses a residual add and then Relu', feeds, { y: relu(add('x', layer())) }, fused);

  const result = layer();
  testGraph('keeps an activation before the add', feeds, { y: add(relu(result), 'x') });
  testGraph('keeps two activations in order', feeds, {
    y: clip(op('Sigmoid', [clip(result, -1, 2)]), 0.4, 0.6),
  });
  testGraph('keeps clamps that do not overlap', feeds, { y: clip(relu(result), -2, -1) });
  testGraph('keeps a scale after the activation', feeds, { y: add(mul(relu(result), -2), 1) });
  testGraph('keeps a scale after the add', feeds, { y: mul(add(result, 'x'), 3) });
  testGraph('keeps the side of a subtraction or division', feeds, {
    subtracted: sub('x', layer()),
    negated: sub(1, layer()),
    inverted: div(1, add(op('Sigmoid', [layer()]), 1)),
  });
  testGraph('keeps a result that is also an output', feeds, { result, y: relu(result) });
  testGraph('keeps a result that has a second user', feeds, {
    y: relu(result),
    z: op('Neg', [result]),
  });
  testGraph('adds a result to itself', feeds, { y: add(result, result) });
  testGraph('adds a result to its own activation', feeds, { y: add(result, relu(result)) });
  testGraph('adds an operand that is computed later', feeds, {
    y: add(result, op('Softmax', [layer()])),
  });
  testGraph(
    'takes clip bounds from inputs',
    { ...feeds, max: f32(0.5) },
    { y: clip(result, 0, 'max') },
  );
});

describe('batch norm', () => {
  const normalised = (x) => batchNorm(x, CHANNELS);
  const fused = { steps: ['Conv'] };
  testGraph('folds into a convolution', image, { y: normalised(squareConv()) }, fused);
  testGraph(
    'folds into one without a bias',
    image,
    { y: normalised(squareConv({ bias: false })) },
    fused,
  );
  testGraph(
    'folds into a depthwise one',
    image,
    { y: batchNorm(conv('x', CHANNELS, 26, { group: CHANNELS }), 26) },
    fused,
  );
  testGraph(
    'folds with a residual add and Relu',
    image,
    { y: relu(add(normalised(squareConv()), 'x')) },
    fused,
  );
  testGraph('folds into Gemm', rows, { y: normalised(gemm()) }, { steps: ['MatMul'] });

  const perChannel = () => floats([CHANNELS, 1, 1]);
  testGraph(
    'folds when written as Mul and Add',
    image,
    { y: add(mul(squareConv(), perChannel()), perChannel()) },
    fused,
  );
  testGraph('is not a constant along the width', image, {
    y: add(mul(squareConv(), floats([CHANNELS])), floats([CHANNELS])),
  });
  testGraph('stays after an activation', image, { y: normalised(relu(squareConv())) });
  testGraph('stays before a padded convolution', image, { y: conv(normalised('x'), CHANNELS, 4) });
  testGraph('follows the rows of a batched product', tokens, {
    y: batchNorm(linear('x', CHANNELS, 5), 5),
  });

  const deconv = op('ConvTranspose', [conv('x', CHANNELS, 6), floats([6, 3, 2, 2])], {
    group: 2,
    strides: [2, 2],
  });
  testGraph('follows a grouped ConvTranspose', image, { y: relu(batchNorm(deconv, 6)) });

  const weights = floats([CHANNELS, CHANNELS, 1, 1]);
  const sharing = (x) => op('Conv', [x, weights]);
  testGraph('leaves shared weights alone', image, { y: sharing(normalised(sharing('x'))) });
  testGraph(
    'follows weights that are fed',
    { ...image, weights },
    { y: normalised(op('Conv', ['x', 'weights'])) },
  );

  const shared = squareConv();
  testGraph('keeps a convolution that is also an output', image, { shared, y: normalised(shared) });
});

describe('a residual operand', () => {
  const pooled = { x: floats([1, CHANNELS, 1, 1]) };
  const sum = { y: add(squareConv({ size: 1 }), 'other') };
  testGraph(
    'may broadcast the convolution to a larger image',
    { ...pooled, other: floats([1, CHANNELS, 4, 5]) },
    sum,
  );
  testGraph(
    'may broadcast it to a larger batch',
    { ...pooled, other: floats([3, CHANNELS, 1, 1]) },
    sum,
  );
  testGraph('may broadcast it to a higher rank', pooled, {
    y: add(squareConv(), floats([2, 1, CHANNELS, 1, 1])),
  });
  testGraph('may itself be broadcast', { ...image, other: floats([1, CHANNELS, 1, 1]) }, sum);
  testGraph(
    'may broadcast a product',
    { x: floats([1, CHANNELS]), other: floats([4, CHANNELS]) },
    { y: add(gemm(), 'other') },
  );
  testGraph('may widen a product of one column', rows, {
    y: add(linear('x', CHANNELS, 1), floats([6])),
  });
});

test('a fused Relu lets NaN through', async () => {
  const x = f32([NaN, -1, 2], [1, 1, 1, 3]);
  const bytes = onnxModel({ x }, { y: relu(op('Conv', ['x', f32([1], [1, 1, 1, 1])])) });
  expectClose(await runLanewise(bytes, { x }), { y: f32([NaN, 0, 2], x.shape) });
});

describe('Pad', () => {
  const pad = (pads, value = null, mode) => op('Pad', ['x', i64(pads), value], { mode });
  const around = [0, 0, 1, 2, 0, 0, 2, 1];
  const window = { kernel_shape: [3, 3] };

  testGraph('of zeros before a convolution', image, {
    y: conv(pad(around), CHANNELS, 4, { strides: [2, 2] }),
  });
  testGraph('of ones before a convolution', image, { y: conv(pad(around, f32(1)), CHANNELS, 4) });
  testGraph('by reflection before a convolution', image, {
    y: conv(pad(around, null, 'reflect'), CHANNELS, 4),
  });
  testGraph('of channels before a convolution', image, {
    y: conv(pad([0, 1, 1, 1, 0, 2, 1, 1]), CHANNELS + 3, 4),
  });
  testGraph('that crops before a convolution', image, {
    y: conv(pad([0, 0, -1, 0, 0, 0, 0, -2]), CHANNELS, 4),
  });
  testGraph('before automatic padding', image, {
    y: conv(pad(around), CHANNELS, 4, { pads: undefined, auto_pad: 'SAME_UPPER', strides: [2, 2] }),
  });
  testGraph('before AveragePool', image, {
    y: op('AveragePool', [pad(around)], { ...window, pads: [1, 1, 1, 1] }),
  });

  test('before MaxPool keeps its zeros', async () => {
    const x = f32([-1, -2, -3, -4], [1, 1, 2, 2]);
    const y = op('MaxPool', [pad([0, 0, 1, 1, 0, 0, 1, 1])], {
      kernel_shape: [2, 2],
      strides: [2, 2],
    });
    expectClose(await runLanewise(onnxModel({ x }, { y }), { x }), {
      y: f32([0, 0, 0, 0], x.shape),
    });
  });
});
