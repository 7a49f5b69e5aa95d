import { invalidArgument, show } from './errors.ts';

/** ONNX's narrow types. Their `data` holds bits, packed as ONNX packs them. */
export type NarrowType =
  | 'float8e4m3fn'
  | 'float8e4m3fnuz'
  | 'float8e5m2'
  | 'float8e5m2fnuz'
  | 'float8e8m0'
  | 'float4e2m1'
  | 'int4'
  | 'uint4'
  | 'int2'
  | 'uint2';

/** What `Tensor.data` is for each dtype. */
export interface DataTypes extends Record<NarrowType, Uint8Array<ArrayBuffer>> {
  /** 0 and 1. */
  bool: Uint8Array<ArrayBuffer>;
  int8: Int8Array<ArrayBuffer>;
  uint8: Uint8Array<ArrayBuffer>;
  int16: Int16Array<ArrayBuffer>;
  uint16: Uint16Array<ArrayBuffer>;
  int32: Int32Array<ArrayBuffer>;
  uint32: Uint32Array<ArrayBuffer>;
  int64: BigInt64Array<ArrayBuffer>;
  uint64: BigUint64Array<ArrayBuffer>;
  /** The bits of each value. */
  float16: Uint16Array<ArrayBuffer>;
  /** The bits of each value. */
  bfloat16: Uint16Array<ArrayBuffer>;
  float32: Float32Array<ArrayBuffer>;
  float64: Float64Array<ArrayBuffer>;
  /** Real and imaginary parts in turn. */
  complex64: Float32Array<ArrayBuffer>;
  /** Real and imaginary parts in turn. */
  complex128: Float64Array<ArrayBuffer>;
  string: string[];
}

export type DType = keyof DataTypes;
export type Data = DataTypes[DType];
export type TypedArray = Exclude<Data, string[]>;

/** @internal */
export type Kind = 'bool' | 'signed' | 'unsigned' | 'float' | 'complex' | 'string';

/** @internal */
export interface Traits<D extends DType = DType> {
  kind: Kind;
  /** Of one element in the wasm heap. */
  bytes: number;
  /** Of one value, for the narrow types. */
  bits?: number;
  array: { new (length: number): DataTypes[D]; name: string };
}

/** @internal In the order of `DType` in `src/tensor/dtype.h`. */
export const DTYPES: { readonly [D in DType]: Traits<D> } = {
  bool: { kind: 'bool', bytes: 1, array: Uint8Array },
  int8: { kind: 'signed', bytes: 1, array: Int8Array },
  uint8: { kind: 'unsigned', bytes: 1, array: Uint8Array },
  int16: { kind: 'signed', bytes: 2, array: Int16Array },
  uint16: { kind: 'unsigned', bytes: 2, array: Uint16Array },
  int32: { kind: 'signed', bytes: 4, array: Int32Array },
  uint32: { kind: 'unsigned', bytes: 4, array: Uint32Array },
  int64: { kind: 'signed', bytes: 8, array: BigInt64Array },
  uint64: { kind: 'unsigned', bytes: 8, array: BigUint64Array },
  float16: { kind: 'float', bytes: 2, array: Uint16Array },
  bfloat16: { kind: 'float', bytes: 2, array: Uint16Array },
  float32: { kind: 'float', bytes: 4, array: Float32Array },
  float64: { kind: 'float', bytes: 8, array: Float64Array },
  complex64: { kind: 'complex', bytes: 8, array: Float32Array },
  complex128: { kind: 'complex', bytes: 16, array: Float64Array },
  string: { kind: 'string', bytes: 8, array: Array<string> },
  float8e4m3fn: { kind: 'float', bytes: 1, bits: 8, array: Uint8Array },
  float8e4m3fnuz: { kind: 'float', bytes: 1, bits: 8, array: Uint8Array },
  float8e5m2: { kind: 'float', bytes: 1, bits: 8, array: Uint8Array },
  float8e5m2fnuz: { kind: 'float', bytes: 1, bits: 8, array: Uint8Array },
  float8e8m0: { kind: 'float', bytes: 1, bits: 8, array: Uint8Array },
  float4e2m1: { kind: 'float', bytes: 1, bits: 4, array: Uint8Array },
  int4: { kind: 'signed', bytes: 1, bits: 4, array: Uint8Array },
  uint4: { kind: 'unsigned', bytes: 1, bits: 4, array: Uint8Array },
  int2: { kind: 'signed', bytes: 1, bits: 2, array: Uint8Array },
  uint2: { kind: 'unsigned', bytes: 1, bits: 2, array: Uint8Array },
};

/** @internal A dtype's index here is its number in the core. */
export const DTYPE_NAMES = Object.keys(DTYPES) as DType[];

/** @internal */
export function checkDtype(dtype: unknown): DType {
  const found = DTYPE_NAMES.find((name) => name === dtype);
  return found ?? invalidArgument(`${show(dtype)} is not one of ${DTYPE_NAMES.join(', ')}`);
}

/** @internal */
export function isNarrow(dtype: DType): boolean {
  return DTYPES[dtype].bits !== undefined;
}

/** @internal */
export function bitsOf(dtype: DType): number {
  return DTYPES[dtype].bits ?? 8 * DTYPES[dtype].bytes;
}

/** @internal Entries of `data` for each element: a fraction for the packed types. */
export function entriesPerElement(dtype: DType): number {
  return DTYPES[dtype].kind === 'complex' ? 2 : Math.min(bitsOf(dtype) / 8, 1);
}

/** @internal */
export function dataLength(dtype: DType, size: number): number {
  return Math.ceil(size * entriesPerElement(dtype));
}
