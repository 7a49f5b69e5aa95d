// Each runtime driven as its user would drive it: tensors are made from typed arrays, results are
// read back into typed arrays, and both are freed. None is imported until it is asked for.
import type * as Lanewise from 'lanewise';

import {
  type Arrays,
  mapValues,
  type PlainTensor,
  relativeError,
} from '../../scripts/models/arrays.ts';
import { agreesWithPeer, type ModelName, type Peer } from '../../scripts/models/catalogue.ts';

export type Runner = (feeds: Arrays) => Promise<Arrays>;

export interface Settings {
  threads: number;
  simd?: Lanewise.Simd;
}

export interface Loaded {
  run: Runner;
  /** The size of the wasm memory, which never shrinks. */
  heapBytes: () => number;
}

export async function fetchBytes(url: string): Promise<Uint8Array> {
  return new Uint8Array(await (await fetch(url)).arrayBuffer());
}

/** Throws unless the outputs agree. Returns their distance, relative to the largest value. */
export function checkOutputs(name: ModelName, actual: Arrays, expected: Arrays): number {
  const error = relativeError(actual, expected);
  if (agreesWithPeer(name, actual, expected)) return error;
  throw new Error(`outputs differ from the peer's by ${error} of their largest value`);
}

export function toTensors(lanewise: typeof Lanewise, feeds: Arrays) {
  return mapValues(feeds, ({ data, shape }) => lanewise.tensor(data, { shape }));
}

export function runnerOf(lanewise: typeof Lanewise, model: Pick<Lanewise.Model, 'run'>): Runner {
  return async (feeds) => {
    const inputs = toTensors(lanewise, feeds);
    const outputs = await model.run(inputs);
    const arrays = mapValues(outputs, ({ dtype, shape, data }) => ({ dtype, shape, data }));
    for (const used of [...Object.values(inputs), ...Object.values(outputs)]) used.dispose();
    return arrays as Arrays;
  };
}

/** One thread gets the binary with plain memory, as an ordinary page does. */
export async function startLanewise({ threads, simd }: Settings, url = 'lanewise') {
  const lanewise = (await import(url)) as typeof Lanewise;
  await lanewise.init({ simd, threads, sharedMemory: threads > 1 });
  const started = lanewise.runtimeInfo().threads;
  if (started !== threads) throw new Error(`asked for ${threads} threads, but got ${started}`);
  return lanewise;
}

export async function loadLanewise(bytes: Uint8Array, settings: Settings, url?: string) {
  const lanewise = await startLanewise(settings, url);
  const model = await lanewise.loadModel(bytes);
  const heapBytes = () => lanewise.runtimeInfo().heapBytes;
  return { lanewise, model, run: runnerOf(lanewise, model), heapBytes };
}

/** ONNX Runtime does not show its memory, so this notes the next one that is made. */
function catchMemory(): () => number {
  const { Memory } = WebAssembly;
  let caught: WebAssembly.Memory | undefined;
  WebAssembly.Memory = new Proxy(Memory, {
    construct(_, [descriptor]: [WebAssembly.MemoryDescriptor]) {
      WebAssembly.Memory = Memory;
      return (caught = new Memory(descriptor));
    },
  });
  return () => caught?.buffer.byteLength ?? NaN;
}

export async function startOnnxRuntime({ threads }: Settings) {
  const ort = await import('onnxruntime-web/wasm');
  ort.env.wasm.numThreads = threads;
  return ort;
}

async function loadOnnxRuntime(bytes: Uint8Array, settings: Settings): Promise<Loaded> {
  const ort = await startOnnxRuntime(settings);
  const heapBytes = catchMemory();
  const session = await ort.InferenceSession.create(bytes, {
    graphOptimizationLevel: 'all',
    enableCpuMemArena: true,
    enableMemPattern: true,
  });
  const run: Runner = async (feeds) => {
    const inputs = mapValues(feeds, ({ dtype, data, shape }) => new ort.Tensor(dtype, data, shape));
    const outputs = await session.run(inputs);
    return mapValues(
      outputs,
      ({ type, dims, data }) => ({ dtype: type, shape: dims, data }) as PlainTensor,
    );
  };
  return { run, heapBytes };
}

async function loadLiteRt(bytes: Uint8Array, { threads }: Settings): Promise<Loaded> {
  const litert = await import('@litertjs/core');
  const { liteRtWasm } = await litert.loadLiteRt('/node_modules/@litertjs/core/wasm/', {
    threads: threads > 1,
  });
  const model = await litert.loadAndCompile(bytes, {
    accelerator: 'wasm',
    cpuOptions: { numThreads: threads },
  });
  const run: Runner = async (feeds) => {
    const inputs = mapValues(
      feeds,
      ({ data, shape }) => new litert.Tensor(data as Float32Array<ArrayBuffer>, [...shape]),
    );
    const outputs = await model.run(inputs);
    const arrays = mapValues(outputs, (output) => ({
      dtype: output.type.dtype,
      shape: [...output.type.layout.dimensions],
      data: output.toTypedArray(),
    }));
    for (const used of [...Object.values(inputs), ...Object.values(outputs)]) used.delete();
    return arrays as Arrays;
  };
  return { run, heapBytes: () => liteRtWasm.HEAPU8.length };
}

export type Runtime = Peer | 'Lanewise';

export const LOADERS: Record<Runtime, (bytes: Uint8Array, settings: Settings) => Promise<Loaded>> =
  { Lanewise: loadLanewise, 'onnxruntime-web': loadOnnxRuntime, LiteRT: loadLiteRt };
