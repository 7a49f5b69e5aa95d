// dist/lanewise-worker.js: holds the models of `worker: true`, and serves the calls made on them.

import { inheritAssetUrls } from '../assets.ts';
import type { Engine } from '../engine.ts';
import { nodeModule } from '../host.ts';
import { init, type InitOptions } from '../instance.ts';
import { loadLocally, type Oversight } from '../local-load.ts';
import { pack, unpack } from './parcel.ts';
import { packError, type Reply, type Request, type Task } from './protocol.ts';

const port = (nodeModule('node:worker_threads')?.parentPort ?? self) as unknown as MessagePort;
const engines = new Map<number, Engine>();
/** By the id of the call. */
const controllers = new Map<number, AbortController>();
let options: InitOptions = {};

function post(reply: Reply, transfer: ArrayBuffer[] = []): void {
  port.postMessage(reply, transfer);
}

async function load(id: number, task: Task & { method: 'load' }, signal?: AbortSignal) {
  const onProgress: Oversight['onProgress'] = (progress) => {
    if (task.reportsProgress) post({ kind: 'progress', id, progress });
  };
  // The load joins this start of the core, and reports its failure.
  init(options).catch(() => undefined);
  const engine = await loadLocally(task.job, { signal, onProgress });
  engines.set(task.model, engine);
  return engine.outline;
}

/** Reaches the engine before its first `await`, so calls keep their order. */
async function perform(id: number, task: Task, signal?: AbortSignal): Promise<unknown> {
  if (task.method === 'load') return load(id, task, signal);
  const engine = engines.get(task.model);
  if (task.method === 'dispose') engines.delete(task.model);
  const { value: args, tensors: feeds } = unpack(task.args);
  try {
    const methods = engine as Record<string, (...args: unknown[]) => Promise<unknown>> | undefined;
    return await methods?.[task.method]?.(...(args as unknown[]), signal);
  } finally {
    for (const feed of feeds) feed.dispose();
  }
}

async function serve({ id, task, canAbort }: Request & { kind: 'call' }): Promise<void> {
  if (canAbort) controllers.set(id, new AbortController());
  try {
    const { value, transfer, tensors } = pack(await perform(id, task, controllers.get(id)?.signal));
    post({ kind: 'result', id, value }, transfer);
    for (const result of tensors) result.dispose();
  } catch (error) {
    post({ kind: 'failure', id, failure: packError(error) });
  } finally {
    controllers.delete(id);
  }
}

port.addEventListener('message', ({ data: request }: MessageEvent<Request>) => {
  if (request.kind === 'call') {
    // A call that could not be answered must not hang: an uncaught error fails them all.
    serve(request).catch((error: unknown) => {
      queueMicrotask(() => {
        throw error;
      });
    });
  } else if (request.kind === 'abort') {
    controllers.get(request.id)?.abort('aborted by the caller');
  } else {
    inheritAssetUrls(request.assets);
    ({ options } = request);
  }
});
