// Small models that between them take every kind of path through loading and running.

import { array, bool, f32, i32, i64 } from '../support/arrays.js';
import { buildGraph, op } from '../support/graph.js';
import { relu, weightedLayers } from '../support/layers.js';
import { onnxModel } from '../support/onnx-model.js';
import { nestedModel, subgraph } from '../support/onnx-nested.js';
import { seededRandom } from '../support/random.js';
import { COUNTER } from '../support/stateful-model.js';
import { encodeTflite } from '../support/tflite-model.js';

const random = seededRandom(9);
const { floats, typed } = random;
const { conv, linear } = weightedLayers(random);

const image = { dtype: 'float32', shape: ['batch', 3, 'height', 'width'] };
const features = op('Flatten', [op('GlobalAveragePool', [relu(conv('image', 3, 8))])]);

const body = subgraph(
  { trip: i64(0), again: bool(1), sofar: { dtype: 'float32', shape: [null] } },
  { goOn: op('Identity', ['again']), longer: op('Concat', ['sofar', 'x'], { axis: 0 }) },
);
const grown = op('Loop', [i64(3), bool(1), 'x'], { body });

const quantized = (scale, zeroPoint) => ({
  quantization: { scale: [scale], zeroPoint: [zeroPoint] },
});
const bytes = (shape, scale) => ({ ...typed('int8', shape, [-99, 99]), ...quantized(scale, 0) });
const rows = { dtype: 'int8', shape: [null, 20], ...quantized(0.02, 0) };
const dense = op('FULLY_CONNECTED', ['rows', bytes([9, 20], 0.01), null], {
  results: [{ shape: [null, 9], ...quantized(0.05, 3) }],
});

/** `feeds(size)` takes any size from 1 up. */
export const SUBJECTS = {
  'an ONNX image model': {
    file: onnxModel({ image }, { scores: op('Softmax', [linear(features, 8, 5)]) }),
    feeds: (size) => ({ image: floats([1, 3, 1 + (size % 5), size]) }),
  },
  'an ONNX model whose shapes and strings come from a loop': {
    file: nestedModel(
      { x: { dtype: 'float32', shape: ['length'] }, label: array('string', ['']) },
      { labels: op('StringConcat', ['label', op('Cast', [op('NonZero', [grown])], { to: 8 })]) },
    ),
    feeds: (size) => ({
      x: f32(Array(size).fill(1)),
      label: array('string', ['at '.repeat(size)]),
    }),
  },
  'a quantised TFLite model': {
    file: encodeTflite(buildGraph({ rows }, { dense })),
    feeds: (size) => ({ rows: typed('int8', [size, 20]) }),
  },
  'a TFLite model with state': { file: COUNTER, feeds: () => ({ index: i32([0]) }) },
};
