import { tensor } from 'lanewise';

import { bool, f32, i64 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { nestedModel, subgraph } from '../support/onnx-nested.js';

export const IN_WORKER = { worker: true };
export const BOTH_PLACES = [
  ['on this thread', {}],
  ['in a worker', IN_WORKER],
];

const body = subgraph(
  { trip: i64(0), again: bool(1), v: f32(0) },
  { goOn: op('Identity', ['again']), next: op('Add', ['v', f32(1)]) },
);

/** `y` counts up to `n`, one trip of a loop at a time. */
export const COUNTING = nestedModel(
  { n: i64(0) },
  { y: op('Loop', ['n', bool(1), f32(0)], { body }) },
);

export const upTo = (count) => ({ n: tensor(BigInt(count)) });
export const endless = () => upTo(2n ** 62n);

export async function expectCounts(model) {
  expect((await model.run(upTo(3))).y.toArray()).toBe(3);
}
