// Tests hold values as plain `{ dtype, shape, data }` records, laid out like a Lanewise tensor, so
// that no expectation passes through the code under test.

export const STORAGE = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

export const DTYPES = [...Object.keys(STORAGE), 'string'];
export const FLOATS = ['float32', 'float64', 'float16', 'bfloat16'];
export const SIGNED = ['int8', 'int16', 'int32', 'int64'];
export const UNSIGNED = ['uint8', 'uint16', 'uint32', 'uint64'];
export const NUMERIC = [...FLOATS, ...SIGNED, ...UNSIGNED];

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

export const sequence = (length, valueAt = (index) => index) =>
  Array.from({ length }, (_, index) => valueAt(index));

export const mapValues = (record, map) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

// The 16-bit encoders truncate: they only make test inputs.
const ENCODERS = {
  int64: BigInt,
  uint64: BigInt,
  float16: (value) => toFloat16Bits(value),
  bfloat16: (value) => ((float[0] = value), floatBits[0] >>> 16),
};

const DECODERS = {
  float16: (bits) => fromFloat16Bits(bits),
  bfloat16: (bits) => ((floatBits[0] = bits << 16), float[0]),
};

function toFloat16Bits(value) {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.min(Math.abs(value), 2 ** 16);
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), -14);
  return sign | (((exponent + 14) << 10) + Math.floor(magnitude * 2 ** (10 - exponent)));
}

function fromFloat16Bits(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** A flat list of values (a vector unless `shape` is given), or one value (a scalar). */
export function array(dtype, values, shape = Array.isArray(values) ? [values.length] : []) {
  const flat = [values].flat();
  const data = dtype === 'string' ? flat : STORAGE[dtype].from(flat, ENCODERS[dtype]);
  return { dtype, shape, data };
}

export const f32 = (values, shape) => array('float32', values, shape);
export const i32 = (values, shape) => array('int32', values, shape);
export const i64 = (values, shape) => array('int64', values, shape);
export const bool = (values, shape) => array('bool', values, shape);

export const zeros = (...shape) => ({
  dtype: 'float32',
  shape,
  data: new Float32Array(sizeOf(shape)),
});

/** 1, 2, 3, ... in row-major order. */
export function counting(shape, dtype = 'float32') {
  const values = sequence(sizeOf(shape), (index) => index + 1);
  return array(dtype, values, shape);
}

/** The elements as plain values, with 16-bit floats decoded. */
export const valuesOf = ({ dtype, data }) => Array.from(data, DECODERS[dtype]);

export const bytesOf = ({ data }) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

/** Types that `STORAGE` does not list (ONNX's narrow ones) stay packed bytes. */
export function fromBytes(dtype, shape, bytes) {
  return { dtype, shape, data: new (STORAGE[dtype] ?? Uint8Array)(new Uint8Array(bytes).buffer) };
}
