// Between plain JavaScript values and the entries of a tensor's `data`.

import { bitsOf, type Data, type DType, DTYPES } from './dtype.ts';
import { invalidArgument, show } from './errors.ts';
import { isPacked, pack, packedAt } from './packing.ts';
import { decodeFloat, encodeFloat, SMALL_FLOATS } from './small-floats.ts';
import { checkString } from './transfer.ts';

export type Scalar = number | bigint | boolean | string;
export type Nested<Item> = Item | readonly Nested<Item>[];

/** What `toArray` gives for one element. */
export type ValueOf<D extends DType> = D extends 'bool'
  ? boolean
  : D extends 'string'
    ? string
    : D extends 'int64' | 'uint64'
      ? bigint
      : D extends 'complex64' | 'complex128'
        ? [real: number, imaginary: number]
        : number;

type Entry = Data[number];
/** Gives nothing for a value that the dtype cannot hold. */
type Encoder = (value: unknown) => Entry | undefined;

function integerEncoder(dtype: DType): Encoder {
  const { kind, bytes } = DTYPES[dtype];
  const past = 2 ** (bitsOf(dtype) - (kind === 'signed' ? 1 : 0));
  const least = kind === 'signed' ? -past : 0;
  return (value) => {
    if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return undefined;
    const integer = value as number | bigint;
    if (integer < least || integer >= past) return undefined;
    return bytes === 8 ? BigInt(integer) : Number(integer);
  };
}

/** Rounding is fine, but a finite number must not turn into an infinity. */
function floatEncoder(dtype: DType): Encoder {
  const format = SMALL_FLOATS[dtype];
  const isSingle = DTYPES[dtype].array === Float32Array;
  return (value) => {
    if (typeof value !== 'number') return undefined;
    if (format) return encodeFloat(value, format);
    const entry = isSingle ? Math.fround(value) : value;
    return Number.isFinite(entry) === Number.isFinite(value) ? entry : undefined;
  };
}

function encoderOf(dtype: DType): Encoder {
  switch (DTYPES[dtype].kind) {
    case 'bool':
      return (value) =>
        typeof value === 'boolean' || value === 0 || value === 1 ? Number(value) : undefined;
    case 'signed':
    case 'unsigned':
      return integerEncoder(dtype);
    case 'float':
    case 'complex':
      return floatEncoder(dtype);
    case 'string':
      return checkString;
  }
}

function refuse(value: unknown, dtype: DType): never {
  return invalidArgument(`${dtype} cannot hold ${show(value)}`);
}

/** @internal */
export function checkValue(value: unknown, dtype: DType): void {
  if (encoderOf(dtype)(value) === undefined) refuse(value, dtype);
}

/** @internal */
export function encodeValues(values: ArrayLike<unknown>, dtype: DType): Data {
  const encode = encoderOf(dtype);
  const data = new DTYPES[dtype].array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    data[index] = encode(value) ?? refuse(value, dtype);
  }
  return isPacked(dtype) ? pack(data as Uint8Array, dtype) : data;
}

/** @internal */
export function valueAt(data: Data, dtype: DType, index: number): ValueOf<DType> {
  const entry = isPacked(dtype) ? packedAt(data as Uint8Array, dtype, index) : (data[index] ?? 0);
  const format = SMALL_FLOATS[dtype];
  if (dtype === 'bool') return entry !== 0;
  if (format) return decodeFloat(entry as number, format);
  if (DTYPES[dtype].kind !== 'complex') return entry;
  return [data[2 * index] as number, data[2 * index + 1] as number];
}

/** @internal The items of nested arrays in row-major order, and their shape. */
export function flatten(nested: unknown, maxRank: number): { values: unknown[]; shape: number[] } {
  const shape: number[] = [];
  // The bound also ends the descent into an array that holds itself.
  for (let first = nested; Array.isArray(first) && shape.length <= maxRank; first = first[0]) {
    shape.push(first.length);
  }
  const values: unknown[] = [];
  const visit = (item: unknown, depth: number): void => {
    const length = Array.isArray(item) ? item.length : undefined;
    if (length !== shape[depth]) {
      invalidArgument(
        `nested arrays of shape ${show(shape)} are ragged: depth ${depth} holds ${show(item)}`,
      );
    }
    if (Array.isArray(item)) for (const child of item) visit(child, depth + 1);
    else values.push(item);
  };
  if (shape.length <= maxRank) visit(nested, 0);
  return { values, shape };
}

/** @internal The reverse of `flatten`. */
export function nest<Item>(
  shape: readonly number[],
  itemAt: (index: number) => Item,
): Nested<Item> {
  let next = 0;
  const build = (depth: number): Nested<Item> => {
    const length = shape[depth];
    return length === undefined ? itemAt(next++) : Array.from({ length }, () => build(depth + 1));
  };
  return build(0);
}
