// Starts the workers that the core's pool runs on. `src/parallel` is the other side.

import { assetUrls } from './assets.ts';
import { checked } from './boundary.ts';
import type { CreateCore, ThreadedCore } from './core.ts';
import { nodeModule, THREAD_NAME } from './host.ts';
import { spawn } from './spawn.ts';

/** The build defines it: an `import()` that bundlers leave alone. */
declare const importAsset: (url: string) => Promise<unknown>;

const MOST_THREADS_BY_DEFAULT = 4;
/** A worker that neither loads nor fails must not hold `init` up for good. */
const WORKER_TIMEOUT_MS = 10_000;

export async function importThreadedGlue(): Promise<CreateCore<ThreadedCore>> {
  return ((await importAsset(assetUrls().threads)) as { default: CreateCore<ThreadedCore> })
    .default;
}

/** Throws on a device that is short of address space. */
export function createSharedMemory(): WebAssembly.Memory {
  // These pages of 64 kB match INITIAL_MEMORY and MAXIMUM_MEMORY in CMakeLists.txt.
  return new WebAssembly.Memory({ initial: 64, maximum: 65536, shared: true });
}

export function canShareMemory(): boolean {
  const host = globalThis as { crossOriginIsolated?: boolean };
  return typeof SharedArrayBuffer === 'function' && host.crossOriginIsolated !== false;
}

/**
 * Any thread may grow the memory, and no event tells the others. So each use checks that the views
 * reach the end of the heap, which is far quicker than asking the memory for its buffer.
 */
export function withFreshViews(core: ThreadedCore, memory: WebAssembly.Memory): ThreadedCore {
  const heapEnd = new Uint32Array(memory.buffer, core.heapEndAddress, 1);
  const fresh = <View extends ArrayBufferView>(View: new (buffer: ArrayBuffer) => View) => {
    let view = new View(memory.buffer);
    const reachesEnd = () => view.byteLength >= (heapEnd[0] ?? 0);
    return { get: () => (reachesEnd() ? view : (view = new View(memory.buffer))) };
  };
  return Object.defineProperties(core, { HEAPU8: fresh(Uint8Array), HEAPF64: fresh(Float64Array) });
}

export function defaultThreadCount(): number {
  const cores = nodeModule('node:os')?.availableParallelism() ?? navigator.hardwareConcurrency;
  return Math.min(cores || 1, MOST_THREADS_BY_DEFAULT);
}

/** Rejects if the host refuses the worker, as a content security policy may. */
async function startHelper(core: ThreadedCore): Promise<void> {
  const worker = spawn(assetUrls().threads, THREAD_NAME);
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await new Promise((resolve, reject) => {
      // The timer also keeps Node alive until the worker has answered.
      timer = setTimeout(reject, WORKER_TIMEOUT_MS);
      core.PThread.loadWasmModuleToWorker(worker).then(resolve, reject);
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(event.message));
      };
    });
    core.PThread.unusedWorkers.push(worker);
    core.startHelper();
    checked(undefined);
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export class ThreadPool {
  readonly #core: ThreadedCore;
  #threadsStarted = 1;
  #size = 1;
  #lastResize = Promise.resolve();

  constructor(core: ThreadedCore) {
    this.#core = core;
  }

  /** How many threads share the work, the caller among them. */
  get size(): number {
    return this.#size;
  }

  /** Comes as near to `wanted` as the host allows. Calls take effect in order. */
  resize(wanted: number): Promise<void> {
    return (this.#lastResize = this.#lastResize.then(async () => {
      const missing = Math.min(wanted, this.#core.maxThreads) - this.#threadsStarted;
      const starts = Array.from({ length: missing }, () => startHelper(this.#core));
      for (const { status } of await Promise.allSettled(starts)) {
        if (status === 'fulfilled') this.#threadsStarted++;
      }
      this.#size = Math.min(wanted, this.#threadsStarted);
      this.#core.resizePool(this.#size);
    }));
  }
}
