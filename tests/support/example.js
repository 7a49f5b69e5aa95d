// One small model, for tests that are about the calls and not the arithmetic.

import { counting, f32, sequence } from './arrays.js';
import { EXACT, expectClose } from './close.js';
import { op } from './graph.js';
import { runLanewise, toTensors } from './lanewise.js';
import { onnxModel } from './onnx-model.js';

/** For each row a, b, c of `features`, `scores` is a + c, b + c, plus `offset`. */
export const EXAMPLE = onnxModel(
  { features: { dtype: 'float32', shape: ['batch', 3] }, offset: { dtype: 'float32', shape: [2] } },
  { scores: op('Add', [op('MatMul', ['features', f32([1, 0, 0, 1, 1, 1], [3, 2])]), 'offset']) },
);

export const exampleFeeds = (batch = 2) => ({
  features: counting([batch, 3]),
  offset: f32([100, 200]),
});

export const exampleTensors = (batch) => toTensors(exampleFeeds(batch));

export function expectExampleResults(results, batch = 2) {
  const scores = sequence(batch, (row) => [6 * row + 104, 6 * row + 205]).flat();
  expectClose(results, { scores: f32(scores, [batch, 2]) }, EXACT);
}

export async function expectExampleRuns(model, batch) {
  expectExampleResults(await model.run(exampleTensors(batch)), batch);
}

export async function expectExampleLoads(source = EXAMPLE) {
  expectExampleResults(await runLanewise(source, exampleFeeds()));
}
