// Layers with int8 weights and float activations, which are rounded over their own range.

import { expectSoloResults, oneBatchOf } from '../batching/support.js';
import { sequence } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { buildGraph, float32, op } from '../support/graph.js';
import { operatorsRun, toTensors, withModel } from '../support/lanewise.js';
import { runLitert } from '../support/litert.js';
import { seededRandom } from '../support/random.js';
import { encodeTflite } from '../support/tflite-model.js';

const { floats, typed } = seededRandom(13);

function weights(shape, axis = 0) {
  const scale = [...floats([shape[axis]], [0.005, 0.02]).data];
  const quantization = { scale, zeroPoint: scale.map(() => 0), axis };
  return { ...typed('int8', shape, [-127, 127]), quantization };
}

const windowOf = (stride) => ({ padding: 'SAME', strideH: stride, strideW: stride });
const conv = (shape, stride) =>
  op('CONV_2D', ['x', weights(shape), floats([shape[0]])], {
    ...windowOf(stride),
    activation: 'RELU',
  });
const dense = (columns, depth, options) =>
  op('FULLY_CONNECTED', ['x', weights([columns, depth]), floats([columns])], options);
const depthwise = op('DEPTHWISE_CONV_2D', ['x', weights([1, 3, 3, 19], 3), floats([19])], {
  ...windowOf(1),
  depthMultiplier: 1,
});

describe.each([
  ['a dense layer', [70], dense(301, 70), [301]],
  ['a dense layer on each token', [37, 21], dense(75, 21, { keepNumDims: true }), [37, 75]],
  ['a pointwise convolution', [9, 11, 13], conv([30, 1, 1, 13], 1), [9, 11, 30]],
  ['a strided pointwise convolution', [9, 11, 13], conv([30, 1, 1, 13], 2), [5, 6, 30]],
  ['a padded convolution', [9, 11, 5], conv([17, 3, 3, 5], 1), [9, 11, 17]],
  ['a convolution down to one pixel', [2, 2, 5], conv([17, 3, 3, 5], 2), [1, 1, 17]],
  ['a depthwise convolution', [6, 7, 19], depthwise, [6, 7, 19]],
])('%s', (_, itemShape, y, resultShape) => {
  const modelFor = (batch) =>
    encodeTflite(buildGraph({ x: float32(batch, ...itemShape) }, { y }), {
      annotations: { y: float32(batch, ...resultShape) },
    });

  test.each([1, 3])('runs on integers as LiteRT does, in a batch of %i', async (batch) => {
    const feeds = { x: floats([batch, ...itemShape], [-1, 3]) };
    const expected = await runLitert(modelFor(batch), feeds, { referenceKernels: false });
    await withModel(modelFor(null), async (model) => {
      expectClose(await model.run(toTensors(feeds)), expected, SUMMED);
      expect(await operatorsRun(model, feeds)).toEqual([expect.stringMatching(/^Integer/)]);
    });
  });

  test.each([true, false])('keeps the ranges of requests apart, optimize: %s', async (optimize) => {
    const requests = sequence(4, (index) => ({
      x: floats([1, ...itemShape], [-index, 10 ** index]),
    }));
    const check = async (model) =>
      expect(await expectSoloResults(model, requests)).toEqual(oneBatchOf(requests));
    await withModel(modelFor(null), check, { optimize });
  });
});
