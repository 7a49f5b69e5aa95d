// What the browser tests do in their page. It is served beside `counting.onnx`.

import { LanewiseError, loadModel, tensor } from '../dist/index.js';

const ENDLESS = 2n ** 62n;

const count = async (model, n, options) => (await model.run({ n: tensor(n) }, options)).y.toArray();
const failureOf = (task) =>
  task.then(
    () => 'no failure',
    (error) => (error instanceof LanewiseError ? error.code : error),
  );

export async function countToThree(source, options) {
  const model = await loadModel(source, options);
  return count(model, 3n).finally(() => model.dispose());
}

export const failureOfLoad = (source, options) => failureOf(loadModel(source, options));

export async function countFromEverySource() {
  const get = () => fetch('counting.onnx');
  const [blob, buffer] = await Promise.all([(await get()).blob(), (await get()).arrayBuffer()]);
  const sources = ['counting.onnx', URL.createObjectURL(blob), await get(), blob, buffer];
  return Promise.all(sources.map((source) => countToThree(source, { worker: true })));
}

export async function abortAndCount() {
  const model = await loadModel('counting.onnx', { worker: true });
  const controller = new AbortController();
  setTimeout(() => controller.abort('my reason'), 30);
  const failure = await failureOf(count(model, ENDLESS, { signal: controller.signal }));
  return [failure, await count(model, 3n)];
}

/** The test provides `breakWorker`, which makes the worker throw. */
export async function surviveDeath() {
  const model = await loadModel('counting.onnx', { worker: true });
  const pending = failureOf(count(model, ENDLESS, { signal: new AbortController().signal }));
  await globalThis.breakWorker();
  const failures = [await pending, await failureOf(count(model, 1n))];
  return [...failures, await countToThree('counting.onnx', { worker: true })];
}

export function abortDownload(source, options) {
  const controller = new AbortController();
  const onProgress = () => controller.abort('my reason');
  return failureOfLoad(source, { ...options, onProgress, signal: controller.signal });
}

export async function cachedFiles() {
  const requests = await (await caches.open('lanewise')).keys();
  return requests.map(({ url }) => url.split('/').at(-1));
}
