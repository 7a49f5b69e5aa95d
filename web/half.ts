// The two 16-bit floats, for tensors that are made and read without the core.

export type HalfType = 'float16' | 'bfloat16';

const SIGN = 0x8000;
const FRACTION_BITS = { float16: 10, bfloat16: 7 };

function formatOf(dtype: HalfType): { one: number; leastExponent: number; infinity: number } {
  const one = 2 ** FRACTION_BITS[dtype];
  return { one, leastExponent: 2 - SIGN / one / 2, infinity: SIGN - one };
}

function roundTiesToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

/** The bits of the nearest value. */
export function encodeHalf(value: number, dtype: HalfType): number {
  const { one, leastExponent, infinity } = formatOf(dtype);
  if (Number.isNaN(value)) return infinity + one / 2;
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return sign + infinity;
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), leastExponent);
  // A significand that rounds up to two carries into the exponent, as it should.
  const significand = roundTiesToEven((magnitude / 2 ** exponent) * one);
  return sign + Math.min((exponent - leastExponent) * one + significand, infinity);
}

export function decodeHalf(bits: number, dtype: HalfType): number {
  const { one, leastExponent, infinity } = formatOf(dtype);
  const sign = bits >= SIGN ? -1 : 1;
  const magnitude = bits % SIGN;
  if (magnitude >= infinity) return magnitude === infinity ? sign * Infinity : NaN;
  const steps = Math.max(Math.floor(magnitude / one) - 1, 0);
  return sign * ((magnitude - steps * one) / one) * 2 ** (leastExponent + steps);
}
