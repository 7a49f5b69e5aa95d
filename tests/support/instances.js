// Several instances of the package in one test file, each with a core of its own.

import { mapValues } from './arrays.js';

let count = 0;

async function start(path, options) {
  const lanewise = await import(`${path}?${count++}`);
  await lanewise.init(options);
  return lanewise;
}

export const startInstance = (options) => start('../../dist/index.js', options);

/** One on the binary of tests/hostile. Its `core()` has the controls. */
export const startHostile = () =>
  start('../../build/hostile/index.js', { simd: 'fixed', sharedMemory: false });

/** Each way in which a host may compute the relaxed dot products, as arguments of `setDots`. */
export const DOTS = [true, false].flatMap((signed) => [0, 1, 2].map((pairs) => [signed, pairs]));

/** Runs a model on `{ dtype, shape, data }` records, gives such records, and frees its tensors. */
export async function runOnRecords({ tensor }, model, feeds) {
  const held = [];
  const hold = (value) => (held.push(value), value);
  try {
    const given = mapValues(feeds, ({ dtype, shape, data }) =>
      hold(tensor(data, { dtype, shape })),
    );
    return mapValues(await model.run(given), ({ dtype, shape, data }) => ({ dtype, shape, data }));
  } finally {
    for (const value of held) value.dispose();
  }
}

/** Loads a model for the length of one callback, which gets a function that runs it on records. */
export async function withRunner(lanewise, bytes, use, options) {
  const model = await lanewise.loadModel(bytes, options);
  try {
    return await use((feeds) => runOnRecords(lanewise, model, feeds), model);
  } finally {
    await model.dispose();
  }
}
