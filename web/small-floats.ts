// The floats of 16 bits and fewer, for tensors that are made and read without the core.

import type { DType } from './dtype.ts';

/** The last four fields are bit patterns. */
export interface FloatFormat {
  fractionBits: number;
  /** Of the smallest normal value. */
  leastExponent: number;
  sign: number;
  largest: number;
  infinity?: number;
  nan?: number;
}

// prettier-ignore
export const SMALL_FLOATS: Partial<Record<DType, FloatFormat>> = {
  float16: { fractionBits: 10, leastExponent: -14, sign: 0x8000, largest: 0x7bff, infinity: 0x7c00, nan: 0x7e00 },
  bfloat16: { fractionBits: 7, leastExponent: -126, sign: 0x8000, largest: 0x7f7f, infinity: 0x7f80, nan: 0x7fc0 },
  float8e4m3fn: { fractionBits: 3, leastExponent: -6, sign: 0x80, largest: 0x7e, nan: 0x7f },
  float8e4m3fnuz: { fractionBits: 3, leastExponent: -7, sign: 0x80, largest: 0x7f, nan: 0x80 },
  float8e5m2: { fractionBits: 2, leastExponent: -14, sign: 0x80, largest: 0x7b, infinity: 0x7c, nan: 0x7e },
  float8e5m2fnuz: { fractionBits: 2, leastExponent: -15, sign: 0x80, largest: 0x7f, nan: 0x80 },
  // Only an exponent: it has no sign, no zero and no subnormal values.
  float8e8m0: { fractionBits: 0, leastExponent: -127, sign: 0, largest: 0xfe, nan: 0xff },
  float4e2m1: { fractionBits: 1, leastExponent: 0, sign: 0x8, largest: 0x7 },
};

function roundTiesToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

/** The bits of the nearest value, or nothing if the format has none near. */
export function encodeFloat(value: number, format: FloatFormat): number | undefined {
  const { fractionBits, leastExponent, largest, infinity, nan } = format;
  if (Number.isNaN(value)) return nan;
  const sign = value < 0 || Object.is(value, -0) ? format.sign : 0;
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return infinity === undefined ? undefined : sign + infinity;
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), leastExponent);
  // A significand that rounds up to two carries into the exponent, as it should.
  const significand = roundTiesToEven(magnitude * 2 ** (fractionBits - exponent));
  const bits = (exponent - leastExponent) * 2 ** fractionBits + significand;
  if (format.sign === 0) {
    return value > 0 && bits - 1 <= largest ? Math.max(bits - 1, 0) : undefined;
  }
  if (bits > largest) return undefined;
  return sign + bits === nan ? 0 : sign + bits;
}

export function decodeFloat(bits: number, format: FloatFormat): number {
  const { fractionBits, leastExponent, largest, infinity, nan } = format;
  if (bits === nan) return NaN;
  if (format.sign === 0) return 2 ** (leastExponent + bits);
  const sign = bits >= format.sign ? -1 : 1;
  const magnitude = bits % format.sign;
  if (magnitude > largest) return magnitude === infinity ? sign * Infinity : NaN;
  const steps = Math.max((magnitude >> fractionBits) - 1, 0);
  return sign * (magnitude - (steps << fractionBits)) * 2 ** (leastExponent + steps - fractionBits);
}
