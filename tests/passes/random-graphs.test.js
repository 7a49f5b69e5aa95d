// Passes meet in combinations that no hand-written case foresees.

import fc from 'fast-check';

import { f32, i64 } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { op } from '../support/graph.js';
import { runLanewise } from '../support/lanewise.js';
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
} from '../support/layers.js';
import { onnxModel } from '../support/onnx-model.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

// Every step maps cubes to a cube of the same size, so any wiring is valid, and a mix-up of axes
// shows in the values.
const SIDE = 6;
const SHAPE = [2, SIDE, SIDE, SIDE];

function stepsDrawingFrom(random) {
  const { floats, pick, integer, permutation } = random;
  const { conv, linear, batchNorm } = weightedLayers(random);
  const axis = () => pick([1, 2, 3, -1]);
  const constant = () =>
    floats(pick([[], [SIDE], [SIDE, 1], [SIDE, 1, 1], [1, SIDE, 1, 1], SHAPE]));
  const pool = (type) => (x) => op(type, [x], { kernel_shape: [3, 3], pads: [1, 1, 1, 1] });

  return {
    conv: (x) => conv(x, SIDE, SIDE, { bias: pick([true, false]) }),
    pointwise: (x) => conv(x, SIDE, SIDE, { size: 1 }),
    grouped: (x) => conv(x, SIDE, SIDE, { group: pick([2, SIDE]) }),
    padThenConv: (x) =>
      conv(op('Pad', [x, i64([0, 0, 2, 1, 0, 0, 0, 1]), f32(integer(0, 1))]), SIDE, SIDE, {
        pads: undefined,
      }),
    downThenUp: (x) =>
      op('Resize', [conv(x, SIDE, SIDE, { strides: [2, 2] }), null, f32([1, 1, 2, 2])], {
        mode: pick(['nearest', 'linear']),
      }),
    linear: (x) => linear(x, SIDE, SIDE),
    batchNorm: (x) => batchNorm(x, SIDE),
    maxPool: pool('MaxPool'),
    averagePool: pool('AveragePool'),
    relu,
    silu,
    hardSwish,
    erfGelu,
    clip: (x) => clip(x, -0.5, 1),
    identity: (x) => op('Identity', [x]),
    softmax: (x) => op('Softmax', [x], { axis: axis() }),
    layerNorm: (x) => op('LayerNormalization', [x, floats([SIDE])], { epsilon: 0.1 }),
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
const recipes = fc.array(
  fc.record({
    step: fc.constantFrom(...Object.keys(stepsDrawingFrom(seededRandom(0)))),
    first: distance,
    second: fc.nat(4),
    isOutput: fc.constantFrom(false, false, false, true),
  }),
  { minLength: 1, maxLength: 14, size: 'max' },
);

function outputsOf(recipe, random) {
  const steps = stepsDrawingFrom(random);
  const values = ['x'];
  const outputs = {};
  recipe.forEach(({ step, first, second, isOutput }, index) => {
    const operands = BINARY.has(step) ? [first, second] : [first];
    values.unshift(steps[step](...operands.map((back) => values[back] ?? 'x')));
    if (isOutput || index === recipe.length - 1) outputs[`y${index}`] = values[0];
  });
  return outputs;
}

test.each([
  ['fixed', SHAPE, 1],
  ['dynamic', ['batch', SIDE, 'height', 'width'], 2],
])(
  'random graphs of %s shape agree with the passes on, off, and on onnxruntime',
  async (_, shape, seed) => {
    const property = fc.asyncProperty(recipes, fc.nat(), async (recipe, weightSeed) => {
      const random = seededRandom(weightSeed);
      const feeds = { x: random.floats(SHAPE) };
      const bytes = onnxModel({ x: { dtype: 'float32', shape } }, outputsOf(recipe, random));
      const expected = await runOnnxRuntime(bytes, feeds);
      for (const optimize of [false, true]) {
        expectClose(await runLanewise(bytes, feeds, { optimize }), expected, {
          ofLargest: 1e-4,
          absolute: 1e-5,
        });
      }
    });
    await fc.assert(property, { seed, numRuns: 150 });
  },
);
