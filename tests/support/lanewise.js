import { LanewiseError, loadModel, tensor } from 'lanewise';

import { mapValues } from './arrays.js';

export const toTensor = ({ dtype, shape, data }, attributes) =>
  tensor(data, { dtype, shape, ...attributes });

export const toTensors = (feeds) => mapValues(feeds, (record) => toTensor(record));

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

/** The operator of each step that a model takes for these records, in order. */
export const operatorsRun = async (model, feeds) =>
  (await model.profile(toTensors(feeds))).map(({ operator }) => operator);

/** The same for a model that is loaded only for this. */
export const operatorsOf = (source, feeds, options) =>
  withModel(source, (model) => operatorsRun(model, feeds), options);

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
