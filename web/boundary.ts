// How calls cross to the core and back. `bindings/boundary.h` is the other side.

import type { Core, Handle, Results } from './core.ts';
import { type DType, DTYPE_NAMES } from './dtype.ts';
import { LanewiseError } from './errors.ts';

let instance: Core | undefined;
let failureFlag = 0;
const argumentBuffer = { start: 0, capacity: 0 };

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** The core calls this too. Browsers refuse to decode shared memory, so the bytes are copied. */
export function textAt(address: number, length: number): string {
  return decoder.decode(core().HEAPU8.slice(address, address + length));
}

export function connect(core: Core): void {
  instance = Object.assign(core, { textAt });
  failureFlag = core.failureFlag();
}

export function isConnected(): boolean {
  return instance !== undefined;
}

export function core(): Core {
  if (instance) return instance;
  throw new LanewiseError('NOT_INITIALIZED', 'call `await init()` or load a model first');
}

/** Wraps each call of the core that can fail: returns its result, or throws its error. */
export function checked<Result>(result: Result): Result {
  if (core().HEAPU8[failureFlag] === 0) return result;
  const { code, message } = core().takeFailure();
  throw new LanewiseError(code, message);
}

/** Writes the numbers that the next call reads. */
export function passArguments(numbers: readonly number[]): void {
  if (numbers.length > argumentBuffer.capacity) {
    const capacity = 2 * numbers.length;
    argumentBuffer.start = checked(core().reserveArguments(capacity)) / 8;
    argumentBuffer.capacity = capacity;
  }
  const heap = core().HEAPF64;
  let next = argumentBuffer.start;
  for (const number of numbers) heap[next++] = number;
}

/** A tensor in the wasm heap, which its holder must release. */
export interface HeapTensor {
  handle: Handle;
  dtype: DType;
  address: number;
  annotated: boolean;
  shape: number[];
}

/** Reads what a call that returns tensors has written. */
export function receiveTensors(results: Results): [HeapTensor, ...HeapTensor[]] {
  let next = checked(results) / 8;
  const heap = core().HEAPF64;
  const read = (): number => heap[next++] ?? 0;
  const tensors: HeapTensor[] = [];
  for (let left = read(); left > 0; left--) {
    const tensor: HeapTensor = {
      handle: read(),
      dtype: DTYPE_NAMES[read()] ?? 'string',
      address: read(),
      annotated: read() !== 0,
      shape: [],
    };
    for (let axes = read(); axes > 0; axes--) tensor.shape.push(read());
    tensors.push(tensor);
  }
  return tensors as [HeapTensor, ...HeapTensor[]];
}
