import { LanewiseError, loadModel, tensor } from 'lanewise';

import { mapValues } from './arrays.js';

export const toTensors = (feeds) =>
  mapValues(feeds, ({ dtype, shape, data }) => tensor(data, { dtype, shape }));

/** Loads a model for the length of one callback. */
export async function withModel(source, use, options) {
  const model = await loadModel(source, options);
  try {
    return await use(model);
  } finally {
    await model.dispose();
  }
}

/** Loads a model and runs it once on `{ dtype, shape, data }` records. */
export const runLanewise = (source, feeds, options) =>
  withModel(source, (model) => model.run(toTensors(feeds)), options);

/** Asserts that `action` fails with `code`, in a message that holds or matches every mention. */
export async function expectFailure(action, code, ...mentions) {
  const outcome = await (async () => action())().then(
    () => 'no failure',
    (error) => error,
  );
  expect(outcome).toBeInstanceOf(LanewiseError);
  const { message } = outcome;
  expect({ code: outcome.code, message }).toEqual({ code, message });
  for (const mention of mentions) expect(message).toMatch(mention);
}
