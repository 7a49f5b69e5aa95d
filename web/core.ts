import type { CoreAnnotations } from './annotations.ts';
import type { ErrorCode } from './errors.ts';
import type { ModelCore } from './model-core.ts';

/** An object in the wasm heap. Zero is none. */
export type Handle = number;
/** Where the core has described some tensors, for `receiveTensors`. */
export type Results = number;

/** What `bindings/` exposes. Each function is documented there. */
export interface Core extends ModelCore {
  /** Replaced whenever the heap grows, so never keep one across a call. */
  readonly HEAPU8: Uint8Array;
  readonly HEAPF64: Float64Array;

  reserveArguments(count: number): number;
  failureFlag(): number;
  takeFailure(): { code: ErrorCode; message: string };

  createTensor(): Results;
  writeStrings(tensor: Handle, utf8: Uint8Array): void;
  annotate(tensor: Handle, fields: CoreAnnotations): void;
  withAnnotations(tensor: Handle, fields: CoreAnnotations): Results;
  annotationsOf(tensor: Handle): CoreAnnotations;
  shareTensor(tensor: Handle): Handle;
  cloneTensor(tensor: Handle): Results;
  equalTensors(a: Handle, b: Handle, bitwise: boolean): boolean;
  releaseTensor(tensor: Handle): void;

  findOperator(name: Uint8Array): number;
  runOperator(row: number, outputCount: number): Results;
}

/** What Emscripten uses of a web worker. */
export interface PoolWorker {
  onmessage: ((event: MessageEvent) => void) | null;
  onerror: ((event: ErrorEvent) => void) | null;
  postMessage(message: unknown): void;
  terminate(): void;
}

/** What the binaries with shared memory add. */
export interface ThreadedCore extends Core {
  readonly PThread: {
    loadWasmModuleToWorker(worker: PoolWorker): Promise<unknown>;
    /** The next pthread takes one of these. */
    readonly unusedWorkers: PoolWorker[];
  };
  readonly maxThreads: number;
  /** Where the allocator keeps the end of the memory that it has taken. */
  readonly heapEndAddress: number;
  startHelper(): void;
  resizePool(threads: number): void;
}

/** Emscripten's glue. */
export type CreateCore<Created = Core> = (options: {
  wasmMemory?: WebAssembly.Memory;
  instantiateWasm: (
    imports: WebAssembly.Imports,
    done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ) => void;
}) => Promise<Created>;
