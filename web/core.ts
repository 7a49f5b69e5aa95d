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

  findOperator(name: string): number;
  runOperator(row: number, outputCount: number): Results;
}

/** Emscripten's glue. */
export type CreateCore = (options: {
  instantiateWasm: (
    imports: WebAssembly.Imports,
    done: (instance: WebAssembly.Instance) => void,
  ) => void;
}) => Promise<Core>;
