// The browser side of the worker suite.
import { create, toBinary } from '@bufbuild/protobuf';
import * as lanewise from 'lanewise';
import { type Feeds, loadModel, type Model, type ModelSource, tensor } from 'lanewise';
import { ModelProtoSchema, TensorProto_DataType as DataType } from 'onnx-buf';

import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { sleep } from '../harness/race.ts';
import { toTensors } from '../harness/runtimes.ts';

export type SourceKind = 'URL' | 'Blob' | 'bytes' | 'Response';

/** `url` is that of ResNet-50. */
export type Request =
  | { measure: 'round trip' }
  | { measure: 'stall'; url: string; source: SourceKind; worker: boolean }
  | { measure: 'unread response'; url: string }
  | { measure: 'abort'; url: string };

const ROUNDS = 15;
/** Enough for the coarse clock of an ordinary page. */
const CALLS_PER_ROUND = 200;
const ABORTS = 10;
/** Enough for a local server to send the whole model. */
const DOWNLOAD_MS = 500;

const resNetFeeds = (): Feeds => toTensors(lanewise, CATALOGUE['resnet-50'].feeds());

function negation(): Uint8Array {
  const type = { value: { case: 'tensorType', value: { elemType: DataType.FLOAT } } } as const;
  const graph = {
    input: [{ name: 'x', type }],
    node: [{ opType: 'Neg', input: ['x'], output: ['y'] }],
    output: [{ name: 'y', type }],
  };
  const model = { irVersion: 10n, opsetImport: [{ version: 21n }], graph };
  return toBinary(ModelProtoSchema, create(ModelProtoSchema, model));
}

/** A whole run of a model that has next to nothing to compute: the median round's mean. */
async function roundTrip(): Promise<number[]> {
  const model = await loadModel(negation(), { worker: true });
  const x = tensor(new Float32Array(16));
  const means: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (let call = 0; call < CALLS_PER_ROUND; call++) await model.run({ x });
    means.push((performance.now() - start) / CALLS_PER_ROUND);
  }
  return [means.sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN];
}

/** How many tasks took over 50 ms, and the longest wait of a timer that is due every 4 ms. */
async function watchMainThread(work: () => Promise<void>): Promise<number[]> {
  let longTasks = 0;
  new PerformanceObserver((list) => (longTasks += list.getEntries().length)).observe({
    type: 'longtask',
  });
  let last = performance.now();
  let longest = 0;
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 4);
  await work();
  await sleep(20);
  clearInterval(timer);
  return [longTasks, longest];
}

const SOURCES: Record<SourceKind, (url: string) => Promise<ModelSource>> = {
  URL: (url) => Promise.resolve(url),
  Blob: async (url) => (await fetch(url)).blob(),
  bytes: async (url) => (await fetch(url)).arrayBuffer(),
  Response: (url) => fetch(url),
};

async function stall(url: string, kind: SourceKind, worker: boolean): Promise<number[]> {
  const feeds = resNetFeeds();
  const source = await SOURCES[kind](url);
  // Ends the task that made the feeds and the source.
  await sleep(20);
  return watchMainThread(async () => {
    const model = await loadModel(source, { worker, onProgress: () => undefined });
    for (let run = 0; run < 3; run++) await model.run(feeds);
    await model.dispose();
  });
}

/** The control for a `Response` source: what the browser does to the main thread by itself. */
async function unreadResponse(url: string): Promise<number[]> {
  const { body } = await fetch(url);
  return watchMainThread(async () => {
    await sleep(DOWNLOAD_MS);
    await body?.cancel();
  });
}

async function abortAfter(model: Model, feeds: Feeds, delay: number): Promise<[number, number]> {
  const controller = new AbortController();
  const running = model.run(feeds, { signal: controller.signal });
  await sleep(delay);
  const start = performance.now();
  controller.abort();
  const [{ status }] = await Promise.allSettled([running]);
  if (status === 'fulfilled') throw new Error('The run ended before its abort.');
  const rejected = performance.now() - start;
  // This takes its turn behind the run, so it tells when the worker has really stopped.
  await model.reset();
  return [rejected, performance.now() - start];
}

/** The worst times from an abort to the rejection, and to a free worker, all through a run. */
async function abort(url: string): Promise<number[]> {
  const model = await loadModel(url, { worker: true });
  const feeds = resNetFeeds();
  let fastest = Infinity;
  for (let run = 0; run < 4; run++) {
    const start = performance.now();
    await model.run(feeds);
    fastest = Math.min(fastest, performance.now() - start);
  }
  const times: [number, number][] = [];
  for (let index = 0; index < ABORTS; index++) {
    times.push(await abortAfter(model, feeds, (0.7 * fastest * index) / ABORTS));
  }
  return [Math.max(...times.map(([first]) => first)), Math.max(...times.map(([, last]) => last))];
}

export default function measure(request: Request): Promise<number[]> {
  switch (request.measure) {
    case 'round trip':
      return roundTrip();
    case 'stall':
      return stall(request.url, request.source, request.worker);
    case 'unread response':
      return unreadResponse(request.url);
    case 'abort':
      return abort(request.url);
  }
}
