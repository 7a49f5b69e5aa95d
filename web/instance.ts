import { absoluteUrl, assetUrls, overrideAssetUrls, urlsInFolder } from './assets.ts';
import { chooseSimd, compile, instantiate, type Simd } from './binary.ts';
import { connect, core } from './boundary.ts';
import type { CreateCore } from './core.ts';
import { invalidArgument, show } from './errors.ts';
import createCore from './generated/core.cjs';
import { locationOf } from './source.ts';
import { canSpawn } from './spawn.ts';
import {
  canShareMemory,
  createSharedMemory,
  defaultThreadCount,
  importThreadedGlue,
  ThreadPool,
  withFreshViews,
} from './threads.ts';

export type { Simd };

export interface InitOptions {
  /** Which binary to load. By default, the fastest that the engine can run. */
  simd?: Simd;
  /**
   * How many threads to compute on, the caller among them: by default one for each core, up to 4.
   * Where the host allows fewer there are fewer, and `runtimeInfo()` tells. A later call resizes.
   */
  threads?: number;
  /** `false` keeps to plain memory, and so to one thread for good. Only the first call decides. */
  sharedMemory?: boolean;
  /**
   * Where the package's files are, if not beside its script: a folder, which ends in `/`, with the
   * `lanewise-*` files of `dist/`. Or one binary, which is then the one that runs.
   */
  wasmUrl?: string | URL;
}

export interface RuntimeInfo {
  simd: Simd;
  threads: number;
  sharedMemory: boolean;
  /** The size of the wasm memory, which never shrinks. */
  heapBytes: number;
  /** How many weights have been packed for kernels so far. Only loading a model adds to it. */
  packedWeights: number;
}

let started:
  { simd: Simd; wasmUrl?: string; options: InitOptions; ready: Promise<void> } | undefined;
let pool: ThreadPool | undefined;

async function startOnSharedMemory(simd: Simd): Promise<ThreadPool> {
  const memory = createSharedMemory();
  const url = assetUrls()[`${simd}-threads`];
  const [module, create] = await Promise.all([compile(url), importThreadedGlue()]);
  const threaded = await instantiate(module, create, memory);
  connect(withFreshViews(threaded, memory));
  return new ThreadPool(threaded);
}

async function start(simd: Simd, { threads, sharedMemory = true }: InitOptions): Promise<void> {
  if (sharedMemory && canShareMemory() && canSpawn()) {
    // Threads only add speed, so whatever stands in their way leads to the plain binary.
    pool = await startOnSharedMemory(simd).catch(() => undefined);
  }
  if (pool) return pool.resize(threads ?? defaultThreadCount());
  connect(await instantiate(await compile(assetUrls()[simd]), createCore as CreateCore));
}

/** Points the assets at `wasmUrl`. The name of a single binary says which of the four it is. */
function followWasmUrl({ wasmUrl, ...options }: InitOptions): InitOptions {
  // An earlier call that failed may have left its own.
  overrideAssetUrls({});
  if (wasmUrl === undefined) return options;
  const url = absoluteUrl(String(wasmUrl));
  const name = url.slice(url.lastIndexOf('/') + 1);
  if (name === '') {
    overrideAssetUrls(urlsInFolder(url));
    return options;
  }
  const simd = options.simd ?? (name.includes('relaxed') ? 'relaxed' : 'fixed');
  const sharedMemory = name.includes('-threads');
  overrideAssetUrls({ [sharedMemory ? `${simd}-threads` : simd]: url });
  return { ...options, simd, sharedMemory };
}

function checkOptions({ threads, sharedMemory, wasmUrl }: InitOptions): void {
  if (wasmUrl !== undefined && !locationOf(wasmUrl)) {
    invalidArgument(`wasmUrl: expected a URL or a path, got ${show(wasmUrl)}`);
  }
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1)) {
    invalidArgument(`threads: expected a whole number of 1 or more, got ${show(threads)}`);
  }
  if (sharedMemory !== undefined && typeof sharedMemory !== 'boolean') {
    invalidArgument(`sharedMemory: expected true or false, got ${show(sharedMemory)}`);
  }
}

/** Loads the core, once for the realm. `loadModel` calls it, so only eager operators need it. */
export async function init(options: InitOptions = {}): Promise<void> {
  checkOptions(options);
  const wasmUrl = options.wasmUrl?.toString();
  if (!started) {
    const settled = followWasmUrl(options);
    const simd = chooseSimd(settled.simd);
    const ready = start(simd, settled).catch((error: unknown) => {
      // The next call tries again.
      started = undefined;
      throw error;
    });
    started = { simd, wasmUrl, options: settled, ready };
    return ready;
  }
  if (options.simd !== undefined && options.simd !== started.simd) {
    invalidArgument(`simd: the ${started.simd} binary is already loaded`);
  }
  if (wasmUrl !== undefined && wasmUrl !== started.wasmUrl) {
    invalidArgument('wasmUrl: a binary is already loaded, so call init before anything else');
  }
  started.options.threads = options.threads ?? started.options.threads;
  await started.ready;
  if (options.threads !== undefined) await pool?.resize(options.threads);
}

/** @internal What `init` has been asked for, which a worker that starts now takes over. */
export function initOptions(): InitOptions {
  const { simd, threads, sharedMemory } = started?.options ?? {};
  return { simd, threads, sharedMemory };
}

export function runtimeInfo(): RuntimeInfo {
  const heapBytes = core().HEAPU8.length;
  return {
    simd: started?.simd ?? 'fixed',
    threads: pool?.size ?? 1,
    sharedMemory: pool !== undefined,
    heapBytes,
    packedWeights: core().packedWeightCount(),
  };
}
