// What the ONNX and TFLite operator tests share: a case is one node, checked in several forms.

import { mapValues, valuesOf } from './arrays.js';
import { expectClose } from './close.js';
import { buildGraph, opWithOutputs } from './graph.js';
import { toTensors, withModel } from './lanewise.js';

const MOST_VALUES_IN_TITLE = 8;

function describeValue(value) {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${value}]`;
  if (!value?.dtype) return String(value);
  const isParameter = value.dtype.startsWith('int') && value.data.length <= MOST_VALUES_IN_TITLE;
  return `${value.dtype}[${value.shape}]${isParameter ? `=${valuesOf(value)}` : ''}`;
}

/** For example `Softmax(float32[2,3]) axis=-1`. */
export function describeCase(type, operands, attributes) {
  const settings = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}=${describeValue(value)}`);
  return `${type}(${operands.map(describeValue).join(', ')})${settings.join('')}`;
}

/** A graph of one node with outputs y0, y1, ...; the operands that `isFed` rejects are constants. */
export function singleNode({ type, operands, attributes, outputs }, isFed) {
  const feeds = {};
  const wired = operands.map((operand, index) => {
    if (operand === null || !isFed(index)) return operand;
    feeds[`x${index}`] = operand;
    return `x${index}`;
  });
  const results = opWithOutputs(outputs, type, wired, attributes);
  const named = Object.fromEntries(results.map((result, index) => [`y${index}`, result]));
  return { feeds, graph: buildGraph(feeds, named) };
}

/** Fills what a prediction leaves open with the true lengths, so that only wrong claims differ. */
const settle = (predicted, shape) =>
  predicted.map((length, axis) => (Number.isInteger(length) ? length : shape[axis]));

/**
 * Asserts that a model gives `expected`, on a first run and on a repeat, and that `outputs` and
 * `inferShapes` claim nothing else. With `shapesKnown`, `inferShapes` may leave nothing open.
 */
export async function expectModel(form, bytes, { feeds, expected, tolerance, shapesKnown }) {
  const shapes = mapValues(expected, ({ shape }) => shape);
  try {
    await withModel(bytes, async (model) => {
      const tensors = toTensors(feeds);
      expectClose(await model.run(tensors), expected, tolerance);
      expectClose(await model.run(tensors), expected, tolerance);

      const inferred = await model.inferShapes(mapValues(feeds, ({ shape }) => shape));
      for (const { name, dtype, shape } of model.outputs) {
        expect([dtype, settle(shape, shapes[name])]).toEqual([expected[name].dtype, shapes[name]]);
        expect(shapesKnown ? inferred[name] : settle(inferred[name], shapes[name])).toEqual(
          shapes[name],
        );
      }
    });
  } catch (error) {
    throw new Error(`With ${form}: ${error.message}`, { cause: error });
  }
}
