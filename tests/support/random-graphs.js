import fc from 'fast-check';

import { f32, i64 } from './arrays.js';
import { op } from './graph.js';
import {
  add,
  clip,
  erfGelu,
  hardSwish,
  mul,
  relu,
  silu,
  sub,
  transpose,
  weightedLayers,
} from './layers.js';
import { seededRandom } from './random.js';

// Every step maps cubes to a cube of the same size, so any wiring is valid, and a mix-up of axes
// shows in the values.
function stepsDrawingFrom(random, side) {
  const { floats, pick, integer, permutation } = random;
  const { conv, linear, batchNorm } = weightedLayers(random);
  const axis = () => pick([1, 2, 3, -1]);
  const constant = () =>
    floats(pick([[], [side], [side, 1], [side, 1, 1], [1, side, 1, 1], [2, side, side, side]]));
  const pool = (type) => (x) => op(type, [x], { kernel_shape: [3, 3], pads: [1, 1, 1, 1] });

  return {
    conv: (x) => conv(x, side, side, { bias: pick([true, false]) }),
    pointwise: (x) => conv(x, side, side, { size: 1 }),
    grouped: (x) => conv(x, side, side, { group: pick([2, side]) }),
    padThenConv: (x) =>
      conv(op('Pad', [x, i64([0, 0, 2, 1, 0, 0, 0, 1]), f32(integer(0, 1))]), side, side, {
        pads: undefined,
      }),
    downThenUp: (x) =>
      op('Resize', [conv(x, side, side, { strides: [2, 2] }), null, f32([1, 1, 2, 2])], {
        mode: pick(['nearest', 'linear']),
      }),
    linear: (x) => linear(x, side, side),
    batchNorm: (x) => batchNorm(x, side),
    maxPool: pool('MaxPool'),
    averagePool: pool('AveragePool'),
    relu,
    silu,
    hardSwish,
    erfGelu,
    clip: (x) => clip(x, -0.5, 1),
    identity: (x) => op('Identity', [x]),
    softmax: (x) => op('Softmax', [x], { axis: axis() }),
    layerNorm: (x) => op('LayerNormalization', [x, floats([side])], { epsilon: 0.1 }),
    transpose: (x) => transpose(x, [0, ...permutation(3).map((index) => index + 1)]),
    reshape: (x) => op('Reshape', [op('Flatten', [x]), op('Shape', [x])]),
    addConstant: (x) => add(x, constant()),
    mulConstant: (x) => mul(constant(), x),
    add,
    sub,
    gate: (x, y) => mul(x, op('Sigmoid', [op('GlobalAveragePool', [y])])),
    centre: (x, y) => sub(x, op('ReduceMean', [y, i64([axis()])])),
    attend: (x, y) =>
      op('MatMul', [op('Softmax', [mul(op('MatMul', [x, transpose(y, [0, 1, 3, 2])]), 0.25)]), y]),
    interleave(x, y) {
      const along = axis();
      return op('Slice', [
        op('Concat', [x, y], { axis: along }),
        i64([1]),
        i64([99]),
        i64([along]),
        i64([2]),
      ]);
    },
  };
}

const BINARY = new Set(['add', 'sub', 'gate', 'centre', 'attend', 'interleave']);

// An operand counts back from the newest value, and chains are likelier than branches.
const distance = fc.constantFrom(0, 0, 0, 0, 1, 2, 4);
export const recipes = fc.array(
  fc.record({
    step: fc.constantFrom(...Object.keys(stepsDrawingFrom(seededRandom(0)))),
    first: distance,
    second: fc.nat(4),
    isOutput: fc.constantFrom(false, false, false, true),
  }),
  { minLength: 1, maxLength: 14, size: 'max' },
);

/** The outputs of a graph whose input `x` is [2, side, side, side], for an even side. */
export function outputsOf(recipe, random, side) {
  const steps = stepsDrawingFrom(random, side);
  const values = ['x'];
  const outputs = {};
  recipe.forEach(({ step, first, second, isOutput }, index) => {
    const operands = BINARY.has(step) ? [first, second] : [first];
    values.unshift(steps[step](...operands.map((back) => values[back] ?? 'x')));
    if (isOutput || index === recipe.length - 1) outputs[`y${index}`] = values[0];
  });
  return outputs;
}
