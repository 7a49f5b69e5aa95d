// Starts workers, in browsers and in Node.

import type { PoolWorker } from './core.ts';
import { nodeModule } from './host.ts';

export interface Spawned extends PoolWorker {
  postMessage(message: unknown, options?: { transfer: ArrayBuffer[] }): void;
  /** Only in Node, where at first it does not. */
  keepHostAlive?(isBusy: boolean): void;
}

/** A service worker cannot. */
export function canSpawn(): boolean {
  return typeof Worker === 'function' || nodeModule('node:worker_threads') !== undefined;
}

/** A page may import a script from a CDN but not start it, so it starts one that imports it. */
function spawnInBrowser(url: string, name: string): Worker {
  const start = (script: string) => new Worker(script, { type: 'module', name });
  if (new URL(url).origin === self.origin) return start(url);
  const importer = new Blob([`import ${JSON.stringify(url)};`], { type: 'text/javascript' });
  const importerUrl = URL.createObjectURL(importer);
  try {
    return start(importerUrl);
  } finally {
    URL.revokeObjectURL(importerUrl);
  }
}

/** In Node, an exit is an error too, and the worker finds its name in `workerData`. */
export function spawn(url: string, name: string): Spawned {
  const node = nodeModule('node:worker_threads');
  if (!node) return spawnInBrowser(url, name);

  // The host's own flags, such as --input-type or a preloaded script, are not meant for us.
  const thread = new node.Worker(new URL(url), { workerData: name, execArgv: [] });
  const worker: Spawned = {
    onmessage: null,
    onerror: null,
    postMessage(message, options) {
      thread.postMessage(message, options?.transfer);
    },
    terminate: () => void thread.terminate(),
    keepHostAlive(isBusy) {
      thread[isBusy ? 'ref' : 'unref']();
    },
  };
  const fail = (message: string): void => {
    worker.onerror?.(Object.assign(new Event('error'), { message }) as ErrorEvent);
  };
  thread.on('message', (data: unknown) => worker.onmessage?.({ data } as MessageEvent));
  thread.on('error', (error) => {
    fail(String(error));
  });
  thread.on('exit', (code) => {
    fail(`exit code ${code}`);
  });
  thread.unref();
  return worker;
}
