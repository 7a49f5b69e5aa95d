import { connect, core } from './boundary.ts';
import type { Core, CreateCore } from './core.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import createCore from './generated/core.cjs';
import { readBytes } from './source.ts';

export type Simd = 'relaxed' | 'fixed';

export interface InitOptions {
  /** Which binary to load. By default, the fastest that the engine can run. */
  simd?: Simd;
}

export interface RuntimeInfo {
  simd: Simd;
  threads: number;
  /** The size of the wasm memory, which never shrinks. */
  heapBytes: number;
  /** How many weights have been packed for kernels so far. Only loading a model adds to it. */
  packedWeights: number;
}

const BINARIES: Record<Simd, { url: () => URL; probe: number[] }> = {
  // Each probe is an instruction on three vectors: f32x4.relaxed_madd, and v128.bitselect.
  relaxed: {
    url: () => new URL('./lanewise-relaxed.wasm', import.meta.url),
    probe: [0xfd, 0x85, 0x02],
  },
  fixed: { url: () => new URL('./lanewise-fixed.wasm', import.meta.url), probe: [0xfd, 0x52] },
};

/** Validates a module whose one function applies the probe to its v128 parameter. */
function engineRuns(simd: Simd): boolean {
  const getParameter = [0x20, 0];
  const body = [
    0,
    ...getParameter,
    ...getParameter,
    ...getParameter,
    ...BINARIES[simd].probe,
    0x0b,
  ];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b];
  const functions = [3, 2, 1, 0];
  const code = [10, body.length + 2, 1, body.length, ...body];
  return WebAssembly.validate(Uint8Array.of(...header, ...types, ...functions, ...code));
}

function chooseSimd(wanted: Simd | undefined): Simd {
  if (wanted !== undefined && !Object.hasOwn(BINARIES, wanted)) {
    invalidArgument(`simd: expected "relaxed" or "fixed", got ${show(wanted)}`);
  }
  const simd = wanted ?? (engineRuns('relaxed') ? 'relaxed' : 'fixed');
  if (engineRuns(simd)) return simd;
  throw new LanewiseError('UNSUPPORTED', `this engine lacks WebAssembly's ${simd} SIMD`);
}

async function instantiate(simd: Simd): Promise<Core> {
  const url = BINARIES[simd].url();
  const bytes = (await readBytes(url)) as Uint8Array<ArrayBuffer>;
  return new Promise((resolve, reject) => {
    const refuse = (cause: unknown): void => {
      reject(
        new LanewiseError('LOAD_FAILED', `could not start ${url.href}: ${String(cause)}`, {
          cause,
        }),
      );
    };
    (createCore as CreateCore)({
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(bytes, imports).then(({ instance }) => {
          done(instance);
        }, refuse);
      },
    }).then(resolve, refuse);
  });
}

let started: { simd: Simd; ready: Promise<void> } | undefined;

/** Loads the core, once for the realm. `loadModel` calls it, so only eager operators need it. */
export async function init(options: InitOptions = {}): Promise<void> {
  if (!started) {
    const simd = chooseSimd(options.simd);
    const ready = instantiate(simd).then(connect, (error: unknown) => {
      // The next call tries again.
      started = undefined;
      throw error;
    });
    started = { simd, ready };
  } else if (options.simd !== undefined && options.simd !== started.simd) {
    invalidArgument(`simd: the ${started.simd} binary is already loaded`);
  }
  return started.ready;
}

export function runtimeInfo(): RuntimeInfo {
  const heapBytes = core().HEAPU8.length;
  return {
    simd: started?.simd ?? 'fixed',
    threads: 1,
    heapBytes,
    packedWeights: core().packedWeightCount(),
  };
}
