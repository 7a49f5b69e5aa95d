// Copies elements between JavaScript arrays and the wasm heap.

import { type Annotations, PLAIN, toCore } from './annotations.ts';
import {
  checked,
  core,
  type HeapTensor,
  passArguments,
  receiveTensors,
  textAt,
} from './boundary.ts';
import {
  type Data,
  type DType,
  DTYPE_NAMES,
  DTYPES,
  dataLength,
  type TypedArray,
} from './dtype.ts';
import { invalidArgument, show } from './errors.ts';
import { isPacked, pack, unpack } from './packing.ts';

/** All that there is to a tensor but its elements. */
export interface Header {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly size: number;
  readonly annotations: Annotations;
}

/** The entries of a numeric dtype that lie in `buffer`, without a copy. */
export function viewOf(
  dtype: DType,
  buffer: ArrayBufferLike,
  offset?: number,
  length?: number,
): TypedArray {
  const View = DTYPES[dtype].array as unknown as new (...where: unknown[]) => TypedArray;
  return new View(buffer, offset, length);
}

export function bytesOf(array: TypedArray): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** UTF-8 has no form for half a surrogate pair, and would quietly replace it. */
export function checkString(value: unknown): string {
  if (typeof value === 'string' && value.isWellFormed()) return value;
  return invalidArgument(`string cannot hold ${show(value)}`);
}

/** Each string is checked as it is measured, and again as it is written, which also finds holes. */
function writeStrings({ handle }: HeapTensor, strings: string[]): void {
  const encoder = new TextEncoder();
  const utf8 = new Uint8Array(
    strings.reduce((bytes, text) => bytes + 3 * checkString(text).length, 0),
  );
  let end = 0;
  passArguments(
    Array.from(strings, (text) => {
      const { written } = encoder.encodeInto(checkString(text), utf8.subarray(end));
      end += written;
      return written;
    }),
  );
  core().writeStrings(handle, utf8.subarray(0, end));
}

/** A string element in the heap is an address and a length. */
function stringAt(address: number, index: number): [start: number, length: number] {
  const [start = 0, length = 0] = new Uint32Array(core().HEAPU8.buffer, address + 8 * index, 2);
  return [start, length];
}

function readStrings(address: number, count: number): string[] {
  return Array.from({ length: count }, (_, index) => textAt(...stringAt(address, index)));
}

/** The bytes that the strings of a heap tensor take. They lie end to end. */
export function textBytes(address: number, count: number): number {
  if (count === 0) return 0;
  const [start, length] = stringAt(address, count - 1);
  return start + length - stringAt(address, 0)[0];
}

/** A copy in this realm's own array type. Node's Buffer would answer `slice` with a view. */
export function copyOf({ dtype }: Header, data: Data): Data {
  if (Array.isArray(data)) return [...data];
  const copy = new DTYPES[dtype].array(data.length) as TypedArray;
  bytesOf(copy).set(bytesOf(data));
  return copy;
}

/** An array that the caller has may no longer be what the header says. */
export function checkIntact({ dtype, shape, size }: Header, data: Data): Data {
  if (data.length === dataLength(dtype, size)) return data;
  return invalidArgument(`the data of a tensor of ${show(shape)} has been resized or transferred`);
}

export function copyToHeap(header: Header, data: Data): HeapTensor {
  const { dtype, shape, size, annotations } = header;
  checkIntact(header, data);
  passArguments([DTYPE_NAMES.indexOf(dtype), shape.length, ...shape]);
  const [tensor] = receiveTensors(core().createTensor());
  try {
    if (Array.isArray(data)) {
      writeStrings(tensor, data);
    } else {
      // The core relies on 0 and 1, and `data` is anyone's to write to.
      const bytes = dtype === 'bool' ? bytesOf(data).map(Math.sign) : bytesOf(data);
      core().HEAPU8.set(isPacked(dtype) ? unpack(bytes, dtype, size) : bytes, tensor.address);
    }
    if (annotations !== PLAIN) core().annotate(tensor.handle, toCore(annotations));
    return checked(tensor);
  } catch (error) {
    core().releaseTensor(tensor.handle);
    throw error;
  }
}

export function copyFromHeap({ dtype, size }: Header, address: number): Data {
  if (dtype === 'string') return readStrings(address, size);
  if (isPacked(dtype)) return pack(core().HEAPU8.subarray(address, address + size), dtype);
  return viewOf(dtype, core().HEAPU8.buffer, address, dataLength(dtype, size)).slice();
}
