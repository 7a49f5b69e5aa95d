// Chooses, fetches and starts one of the package's binaries.

import type { CreateCore } from './core.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import { fileHost } from './host.ts';
import { readBytes } from './source.ts';

export type Simd = 'relaxed' | 'fixed';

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

export function chooseSimd(wanted: Simd | undefined): Simd {
  if (wanted !== undefined && !Object.hasOwn(PROBES, wanted)) {
    invalidArgument(`simd: expected "relaxed" or "fixed", got ${show(wanted)}`);
  }
  if (typeof WebAssembly !== 'object') {
    throw new LanewiseError('UNSUPPORTED', 'this engine has no WebAssembly, or has it turned off');
  }
  const simd = wanted ?? (engineRuns('relaxed') ? 'relaxed' : 'fixed');
  if (engineRuns(simd)) return simd;
  const need = simd === 'fixed' ? 'Lanewise needs' : '`init` was asked for';
  throw new LanewiseError(
    'UNSUPPORTED',
    `this engine lacks WebAssembly's ${simd} SIMD, which ${need}`,
  );
}

const IF_MISPLACED =
  'If the binary is not there, serve the lanewise-* files of lanewise/dist, ' +
  'and name their folder in init({ wasmUrl })';

export async function compile(url: string): Promise<WebAssembly.Module> {
  try {
    const response = fileHost(url) ? undefined : await fetch(url);
    // Streaming compiles as bytes arrive, and lets a browser cache the code, but takes no other type.
    if (response?.headers.get('content-type') === 'application/wasm') {
      return await WebAssembly.compileStreaming(response);
    }
    return await WebAssembly.compile((await readBytes(response ?? url)) as Uint8Array<ArrayBuffer>);
  } catch (cause) {
    const problem =
      cause instanceof LanewiseError ? cause.message : `could not load ${url}: ${String(cause)}`;
    throw new LanewiseError('LOAD_FAILED', `${problem}\n${IF_MISPLACED}`, { cause });
  }
}

export function instantiate<Created>(
  module: WebAssembly.Module,
  create: CreateCore<Created>,
  wasmMemory?: WebAssembly.Memory,
): Promise<Created> {
  return new Promise((resolve, reject) => {
    const refuse = (cause: unknown): void => {
      const message = `could not start the WebAssembly binary: ${String(cause)}`;
      reject(new LanewiseError('LOAD_FAILED', message, { cause }));
    };
    create({
      wasmMemory,
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(module, imports).then((instance) => {
          done(instance, module);
        }, refuse);
      },
    }).then(resolve, refuse);
  });
}
