import { assetUrls } from './assets.ts';
import { connect, core } from './boundary.ts';
import type { CreateCore } from './core.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import createCore from './generated/core.cjs';
import { readBytes } from './source.ts';
import {
  canShareMemory,
  createSharedMemory,
  defaultThreadCount,
  importThreadedGlue,
  ThreadPool,
  withFreshViews,
} from './threads.ts';

export type Simd = 'relaxed' | 'fixed';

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

/** Each is an instruction on three vectors: f32x4.relaxed_madd, and v128.bitselect. */
const PROBES: Record<Simd, number[]> = { relaxed: [0xfd, 0x85, 0x02], fixed: [0xfd, 0x52] };

/** Validates a module whose one function applies the probe to its v128 parameter. */
function engineRuns(simd: Simd): boolean {
  const getParameter = [0x20, 0];
  const body = [0, ...getParameter, ...getParameter, ...getParameter, ...PROBES[simd], 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b];
  const functions = [3, 2, 1, 0];
  const code = [10, body.length + 2, 1, body.length, ...body];
  return WebAssembly.validate(Uint8Array.of(...header, ...types, ...functions, ...code));
}

function chooseSimd(wanted: Simd | undefined): Simd {
  if (wanted !== undefined && !Object.hasOwn(PROBES, wanted)) {
    invalidArgument(`simd: expected "relaxed" or "fixed", got ${show(wanted)}`);
  }
  const simd = wanted ?? (engineRuns('relaxed') ? 'relaxed' : 'fixed');
  if (engineRuns(simd)) return simd;
  throw new LanewiseError('UNSUPPORTED', `this engine lacks WebAssembly's ${simd} SIMD`);
}

async function instantiate<Created>(
  url: string,
  create: CreateCore<Created>,
  wasmMemory?: WebAssembly.Memory,
): Promise<Created> {
  const bytes = (await readBytes(url)) as Uint8Array<ArrayBuffer>;
  return new Promise((resolve, reject) => {
    const refuse = (cause: unknown): void => {
      reject(
        new LanewiseError('LOAD_FAILED', `could not start ${url}: ${String(cause)}`, {
          cause,
        }),
      );
    };
    create({
      wasmMemory,
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(bytes, imports).then(({ instance, module }) => {
          done(instance, module);
        }, refuse);
      },
    }).then(resolve, refuse);
  });
}

let started: { simd: Simd; options: InitOptions; ready: Promise<void> } | undefined;
let pool: ThreadPool | undefined;

async function startOnSharedMemory(simd: Simd): Promise<ThreadPool> {
  const memory = createSharedMemory();
  const threaded = await instantiate(
    assetUrls()[`${simd}-threads`],
    await importThreadedGlue(),
    memory,
  );
  connect(withFreshViews(threaded, memory));
  return new ThreadPool(threaded);
}

async function start(simd: Simd, { threads, sharedMemory = true }: InitOptions): Promise<void> {
  if (sharedMemory && canShareMemory()) {
    // Threads only add speed, so whatever stands in their way leads to the plain binary.
    pool = await startOnSharedMemory(simd).catch(() => undefined);
  }
  if (pool) return pool.resize(threads ?? defaultThreadCount());
  connect(await instantiate(assetUrls()[simd], createCore as CreateCore));
}

function checkOptions({ threads, sharedMemory }: InitOptions): void {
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
  if (!started) {
    const simd = chooseSimd(options.simd);
    const ready = start(simd, options).catch((error: unknown) => {
      // The next call tries again.
      started = undefined;
      throw error;
    });
    started = { simd, options: { ...options }, ready };
    return ready;
  }
  if (options.simd !== undefined && options.simd !== started.simd) {
    invalidArgument(`simd: the ${started.simd} binary is already loaded`);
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
