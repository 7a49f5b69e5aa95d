import { type AnnotationOptions, checkAnnotations } from './annotations.ts';
import {
  checkDtype,
  type Data,
  dataLength,
  type DType,
  DTYPE_NAMES,
  DTYPES,
  entriesPerElement,
} from './dtype.ts';
import { invalidArgument, renamed, show, tagOf } from './errors.ts';
import { Elements } from './residency.ts';
import { checkShape, MAX_RANK, sizeOf } from './shape.ts';
import { Tensor } from './tensor.ts';
import { encodeValues, flatten, type Nested, type Scalar } from './values.ts';

export interface TensorOptions<D extends DType = DType> extends AnnotationOptions {
  /** By default, that of the nested arrays, or one axis for a typed array. */
  shape?: readonly number[];
  /** By default, that of the typed array; for plain values, float32, int64, bool or string. */
  dtype?: D;
}

interface DTypeByTag {
  Int8Array: 'int8';
  Uint8Array: 'uint8';
  Uint8ClampedArray: 'uint8';
  Int16Array: 'int16';
  Uint16Array: 'uint16';
  Int32Array: 'int32';
  Uint32Array: 'uint32';
  BigInt64Array: 'int64';
  BigUint64Array: 'uint64';
  Float16Array: 'float16';
  Float32Array: 'float32';
  Float64Array: 'float64';
}

type AnyTypedArray = ArrayBufferView & { readonly [Symbol.toStringTag]: keyof DTypeByTag };

export type TensorData = AnyTypedArray | Nested<Scalar>;

/** The dtype that `tensor()` picks for some data. */
export type DTypeOf<Source> = Source extends AnyTypedArray
  ? DTypeByTag[Source[typeof Symbol.toStringTag]]
  : [Source] extends [Nested<number>]
    ? 'float32'
    : [Source] extends [Nested<bigint>]
      ? 'int64'
      : [Source] extends [Nested<boolean>]
        ? 'bool'
        : [Source] extends [Nested<string>]
          ? 'string'
          : DType;

interface Parsed {
  dtype: DType;
  data: Data;
  shape: number[];
  /** Of the plain values, which packing would round up. */
  count?: number;
}

function parseTypedArray(array: ArrayBufferView, wanted: DType | undefined): Parsed {
  const tag = tagOf(array).replace('Clamped', '');
  const own = tag.replace(/^Big|Array$/g, '').toLowerCase();
  const dtype = wanted ?? DTYPE_NAMES.find((name) => name === own) ?? 'float32';
  let data = array as Exclude<Data, string[]>;
  if (own === 'float16' && (dtype === 'float16' || dtype === 'bfloat16')) {
    const bits = new Uint16Array(data.buffer, data.byteOffset, data.length);
    data = dtype === 'float16' ? bits : (encodeValues(data, dtype) as typeof bits);
  } else if (tag !== DTYPES[dtype].array.name) {
    invalidArgument(`${dtype} takes a ${DTYPES[dtype].array.name} or plain values, got a ${tag}`);
  } else if (dtype === 'bool') {
    data = encodeValues(data, dtype) as typeof data;
  }
  return { dtype, data, shape: [Math.ceil(data.length / entriesPerElement(dtype))] };
}

const DTYPE_BY_TYPE: Partial<Record<string, DType>> = {
  bigint: 'int64',
  boolean: 'bool',
  string: 'string',
};

function parsePlain(nested: unknown, wanted: DType | undefined): Parsed {
  const { values, shape } = flatten(nested, MAX_RANK + 1);
  const dtype = wanted ?? DTYPE_BY_TYPE[typeof values[0]] ?? 'float32';
  // Complex numbers are pairs, or one flat list of real and imaginary parts in turn.
  if (DTYPES[dtype].kind === 'complex' && shape.length === 1) {
    shape[0] = Math.ceil(values.length / 2);
  } else if (DTYPES[dtype].kind === 'complex' && values.length > 0 && shape.pop() !== 2) {
    invalidArgument(`${dtype} takes [real, imaginary] pairs, got ${show(nested)}`);
  }
  return {
    dtype,
    data: encodeValues(values, dtype),
    shape: checkShape(shape),
    count: values.length,
  };
}

/** Makes a tensor from a copy of a typed array, of nested plain arrays, or of one value. */
export function tensor<D extends DType>(
  source: TensorData,
  options: TensorOptions<D> & { dtype: D },
): Tensor<D>;
export function tensor<Source extends TensorData>(
  source: Source,
  options?: TensorOptions<never>,
): Tensor<DTypeOf<Source>>;
export function tensor(source: TensorData, options?: TensorOptions): Tensor;
export function tensor(source: TensorData, options?: TensorOptions): Tensor {
  try {
    return createTensor(source, { ...options });
  } catch (error) {
    throw renamed(error, 'tensor');
  }
}

/** @internal For operators, which put their own name on errors. */
export function createTensor(source: TensorData, options: TensorOptions): Tensor {
  const wanted = options.dtype === undefined ? undefined : checkDtype(options.dtype);
  const isTyped = ArrayBuffer.isView(source);
  const parsed = isTyped ? parseTypedArray(source, wanted) : parsePlain(source, wanted);
  const { dtype, data } = parsed;
  const shape = checkShape(options.shape ?? parsed.shape);
  const size = sizeOf(shape);
  const length = parsed.count ?? data.length;
  const needed = isTyped ? dataLength(dtype, size) : size * Math.ceil(entriesPerElement(dtype));
  if (length !== needed) {
    invalidArgument(`${dtype} ${show(shape)} takes ${needed} values, got ${length}`);
  }
  const annotations = checkAnnotations(options, shape);
  return new Tensor(Elements.of({ dtype, shape, size, annotations }, data, isTyped));
}
