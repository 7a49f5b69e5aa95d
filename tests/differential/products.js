// Matrix products, in the forms that language models have them.

import { f32 } from '../support/arrays.js';
import { op, opWithOutputs } from '../support/graph.js';
import { combine, fusedActivation, softmax } from './arithmetic.js';
import { encodingOf } from './drawing.js';
import { reshape, transpose } from './movement.js';

const takeRows = (draw, options) => draw.take({ ranks: [2, 3], ...options });

function dense(draw, x, outputs) {
  const depth = x.shape.at(-1);
  draw.require(depth * outputs < 50_000);
  const shape = x.shape.with(-1, outputs);
  if (!draw.isOnnx) {
    const attributes = { activation: fusedActivation(draw), keepNumDims: 1 };
    const operands = [x, ...draw.layer(x, [outputs, depth], 0)];
    return draw.add({ shape, tflite: op('FULLY_CONNECTED', operands, attributes) });
  }
  if (shape.length === 2 && draw.chance()) {
    const operands = [x, ...draw.layer(x, [outputs, depth], 0)];
    return draw.add({ shape, onnx: op('Gemm', operands, { transB: 1 }) });
  }
  const [weights, bias] = draw.layer(x, [depth, outputs], 1);
  if (draw.isQuantized && draw.chance(0.3)) {
    const operands = [x, weights].flatMap(({ stored }) => [stored, ...encodingOf(stored)]);
    return draw.add({ shape, onnx: (encoding) => op('QLinearMatMul', [...operands, ...encoding]) });
  }
  const product = op('MatMul', [x, weights]);
  return draw.add({ shape, onnx: draw.chance() ? op('Add', [product, bias]) : product });
}

const multiply = (draw, a, b) =>
  draw.add({
    shape: a.shape.with(-1, b.shape.at(-1)),
    onnx: op('MatMul', [a, b]),
    tflite: op('BATCH_MATMUL', [a, b]),
  });

export const PRODUCTS = {
  dense(draw) {
    draw.mayQuantize();
    dense(draw, takeRows(draw), draw.channels());
  },

  product(draw) {
    draw.mayQuantize(draw.isOnnx ? undefined : ['int8']);
    const a = takeRows(draw, { ranks: [2, 3, 4], mayBeEmpty: draw.isOnnx });
    const batch = draw.chance() ? a.shape.slice(0, -2) : [];
    multiply(draw, a, draw.partner(a, [...batch, a.shape.at(-1), draw.channels()]));
  },

  attention(draw) {
    const x = takeRows(draw, { ranks: [3] });
    const [batch, length] = x.shape;
    const [heads, width] = [draw.integer(1, 3), draw.pick([4, 7, 16])];
    const project = (perm) => {
      const joined = dense(draw, x, heads * width);
      return transpose(draw, reshape(draw, joined, [batch, length, heads, width]), perm);
    };
    let scores = multiply(draw, project([0, 2, 1, 3]), project([0, 2, 3, 1]));
    scores = combine(draw, 'Mul', scores, f32(width ** -0.5));
    if (draw.chance()) {
      scores = combine(draw, 'Add', scores, draw.partner(scores, [batch, 1, 1, length]));
    }
    const mixed = multiply(draw, softmax(draw, scores), project([0, 2, 1, 3]));
    reshape(draw, transpose(draw, mixed, [0, 2, 1, 3]), [batch, length, heads * width]);
  },

  dynamicallyQuantized(draw) {
    const x = takeRows(draw);
    const shape = x.shape.with(-1, draw.channels());
    const [bytes, scale, zeroPoint] = opWithOutputs(3, 'DynamicQuantizeLinear', [draw.pinned(x)]);
    draw.add({ shape: x.shape, dtype: 'uint8', pin: 'rounded', onnx: bytes });
    const weights = draw.typed('int8', [x.shape.at(-1), shape.at(-1)], [-128, 127]);
    const sums = op('Cast', [op('MatMulInteger', [bytes, weights, zeroPoint])], { to: 1 });
    const scales = draw.floats(draw.pick([[], shape.slice(-1)]), [0.001, 0.003]);
    draw.add({ shape, onnx: op('Mul', [sums, op('Mul', [scale, scales])]) });
  },

  fourBitWeights(draw) {
    const x = takeRows(draw);
    const [K, N, blockSize] = [x.shape.at(-1), draw.channels(), draw.pick([16, 32])];
    const blocks = Math.ceil(K / blockSize);
    draw.require(blocks < 20);
    const weights = draw.typed('uint8', [N, blocks, blockSize / 2], [0, 255]);
    const operands = [x, weights, draw.floats([N * blocks], [0.01, 0.05])];
    const attributes = { K, N, bits: 4, block_size: blockSize };
    const onnx = op('com.microsoft.MatMulNBits', operands, attributes);
    draw.add({ shape: x.shape.with(-1, N), onnx });
  },

  recurrence(draw) {
    const x = takeRows(draw, { ranks: [3] });
    const [type, gates] = draw.pick(Object.entries({ RNN: 1, GRU: 3, LSTM: 4 }));
    const [length, batch, depth] = x.shape;
    const [size, directions] = [draw.integer(1, 13), draw.integer(1, 2)];
    const weights = (from) => draw.floats([directions, gates * size, from], [-1 / from, 1 / from]);
    const direction = directions === 2 ? 'bidirectional' : draw.pick(['forward', 'reverse']);
    // Past the length of a sequence, its results are zeros that no step computes.
    const lengths = draw.chance() ? draw.typed('int32', [batch], [1, length]) : null;
    const operands = [x, weights(depth), weights(size), null, lengths];
    const onnx = op(type, operands, { hidden_size: size, direction });
    draw.add({ shape: [length, directions, batch, size], onnx });
  },
};
