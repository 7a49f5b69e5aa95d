// The arrays that ONNX Runtime keeps each type of tensor in.

import { reject } from './errors.ts';

/** Engines without Float16Array get the bits of each value. */
const HalfArray = ((globalThis as { Float16Array?: unknown }).Float16Array ??
  Uint16Array) as Uint16ArrayConstructor;

export interface DataTypeMap {
  float32: Float32Array;
  float64: Float64Array;
  int8: Int8Array;
  uint8: Uint8Array;
  int16: Int16Array;
  uint16: Uint16Array;
  int32: Int32Array;
  uint32: Uint32Array;
  int64: BigInt64Array;
  uint64: BigUint64Array;
  /** A Float16Array, on an engine that has them. */
  float16: Uint16Array;
  bool: Uint8Array;
  /** Two elements a byte. */
  int4: Uint8Array;
  /** Two elements a byte. */
  uint4: Uint8Array;
  string: string[];
}

export type Type = keyof DataTypeMap;
export type Data = DataTypeMap[Type];
export type DataSource = Data | Uint8ClampedArray | readonly (number | bigint | boolean | string)[];

interface ArrayClass {
  name: string;
  from(values: ArrayLike<never>, convert: (value: never) => unknown): Data;
}

/** An array that comes without a type gets the first that it is listed for. */
const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: HalfArray,
  bool: Uint8Array,
  int4: Uint8Array,
  uint4: Uint8Array,
  string: Array,
} as Record<Type, ArrayClass>;

/** Unlike `instanceof`, this holds across realms. */
function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** @internal */
export function isPacked(type: Type): boolean {
  return type === 'int4' || type === 'uint4';
}

/** @internal */
export function inferType(source: DataSource): Type {
  if (Array.isArray(source)) {
    if (typeof source[0] === 'string') return 'string';
    if (typeof source[0] === 'boolean') return 'bool';
  }
  const given = classOf(source).replace('Clamped', '');
  const type = (Object.keys(ARRAYS) as Type[]).find((key) => ARRAYS[key].name === given);
  return type && type !== 'string' ? type : reject(`state the type of a tensor of this ${given}`);
}

/** @internal A view of float16 bits as ONNX Runtime shows them on this engine. */
export function asHalves({ buffer, byteOffset, length }: Uint16Array): Uint16Array {
  return new HalfArray(buffer, byteOffset, length);
}

/** @internal `source` itself if it is the right array for `type`, and otherwise its values. */
export function toData(type: Type, source: DataSource | undefined): Data {
  if (!Object.hasOwn(ARRAYS, type)) {
    reject(`"${type}" is not one of ${Object.keys(ARRAYS).join(', ')}`);
  }
  const array = ARRAYS[type];
  const given = classOf(source);
  if (given === array.name) return source as Data;
  if (type === 'float16' && given === 'Uint16Array') return asHalves(source as Uint16Array);

  const holdsBits = isPacked(type) || (type === 'float16' && HalfArray === Uint16Array);
  const converts =
    given === 'Array' ? !holdsBits : given === 'Uint8ClampedArray' && type === 'uint8';
  if (!converts) reject(`${type} takes its data in a ${array.name}, got ${given}`);
  return array.from(source as never[], array.name.startsWith('Big') ? BigInt : Number);
}
