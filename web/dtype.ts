import { invalidArgument, show } from './errors.ts';

/** What `Tensor.data` is for each dtype. */
export interface DataTypes {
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
};

/** @internal A dtype's index here is its number in the core. */
export const DTYPE_NAMES = Object.keys(DTYPES) as DType[];

/** @internal */
export function checkDtype(dtype: unknown): DType {
  const found = DTYPE_NAMES.find((name) => name === dtype);
  return found ?? invalidArgument(`${show(dtype)} is not one of ${DTYPE_NAMES.join(', ')}`);
}

/** @internal Entries of `data` for each element. */
export function entriesPerElement(dtype: DType): number {
  return DTYPES[dtype].kind === 'complex' ? 2 : 1;
}
