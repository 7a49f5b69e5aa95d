// The types of fewer than 8 bits. `data` packs them as ONNX does, from the low bits of each byte up,
// while the core gives each element a byte.

import { bitsOf, dataLength, type DType, DTYPES } from './dtype.ts';

export function isPacked(dtype: DType): boolean {
  return bitsOf(dtype) < 8;
}

export function pack(elements: ArrayLike<number>, dtype: DType): Uint8Array<ArrayBuffer> {
  const bits = bitsOf(dtype);
  const packed = new Uint8Array(dataLength(dtype, elements.length));
  for (let index = 0; index < elements.length; index++) {
    const byte = Math.floor((index * bits) / 8);
    const element = (elements[index] ?? 0) & ((1 << bits) - 1);
    packed[byte] = (packed[byte] ?? 0) | (element << ((index * bits) % 8));
  }
  return packed;
}

/** A signed integer comes with its sign. */
export function packedAt(packed: Uint8Array, dtype: DType, index: number): number {
  const bits = bitsOf(dtype);
  const top = (packed[Math.floor((index * bits) / 8)] ?? 0) << (32 - bits - ((index * bits) % 8));
  return DTYPES[dtype].kind === 'signed' ? top >> (32 - bits) : top >>> (32 - bits);
}

export function unpack(packed: Uint8Array, dtype: DType, size: number): Uint8Array {
  return new Uint8Array(size).map((_, index) => packedAt(packed, dtype, index));
}
