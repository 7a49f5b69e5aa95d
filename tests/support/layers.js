// Layers spelled out in ONNX operators, as exporters write them.

import { f32 } from './arrays.js';
import { op } from './graph.js';

const binary =
  (type) =>
  (...operands) =>
    op(
      type,
      operands.map((operand) => (typeof operand === 'number' ? f32(operand) : operand)),
    );

/** These take plain numbers as scalar constants. */
export const [add, sub, mul, div, pow, clip] = ['Add', 'Sub', 'Mul', 'Div', 'Pow', 'Clip'].map(
  binary,
);

export const relu = (x) => op('Relu', [x]);
export const matmul = (a, b) => op('MatMul', [a, b]);
export const transpose = (x, perm) => op('Transpose', [x], { perm });

export const silu = (x) => mul(x, op('Sigmoid', [x]));

export const hardSwish = (x, { shift = 3, ceiling = 6, divisor = 6 } = {}) =>
  div(mul(x, clip(add(x, shift), 0, ceiling)), divisor);

export const erfGelu = (x, { root = Math.SQRT2, one = 1, half = 0.5 } = {}) =>
  mul(mul(x, add(op('Erf', [div(x, root)]), one)), half);

export function tanhGelu(
  x,
  { cube = pow(x, 3), weight = 0.044715, scale = Math.sqrt(2 / Math.PI) } = {},
) {
  return mul(mul(x, 0.5), add(op('Tanh', [mul(add(x, mul(cube, weight)), scale)]), 1));
}

/** Layers with weights, drawn from a seeded source. */
export function weightedLayers({ floats }) {
  // Scaled so that values stay near 1 through a deep chain.
  const weights = (shape, fanIn) => floats(shape, [-2 / Math.sqrt(fanIn), 2 / Math.sqrt(fanIn)]);

  return {
    /** Keeps the image size unless the attributes say otherwise. */
    conv(x, from, to, { size = 3, group = 1, bias = true, ...attributes } = {}) {
      const kernel = weights([to, from / group, size, size], (from / group) * size * size);
      const operands = [x, kernel, ...(bias ? [floats([to])] : [])];
      return op('Conv', operands, { group, pads: Array(4).fill(size >> 1), ...attributes });
    },
    linear: (x, from, to) => add(op('MatMul', [x, weights([from, to], from)]), floats([to])),
    batchNorm(x, channels) {
      const [scale, bias, mean] = [floats([channels]), floats([channels]), floats([channels])];
      return op('BatchNormalization', [x, scale, bias, mean, floats([channels], [0.5, 2])], {
        epsilon: 0.01,
      });
    },
  };
}
