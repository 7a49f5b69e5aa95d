/** A tensor that belongs to no runtime, so that each can be given the same one. */
export interface PlainTensor {
  dtype: 'float32' | 'int64' | 'uint8';
  shape: readonly number[];
  data: Float32Array<ArrayBuffer> | BigInt64Array<ArrayBuffer> | Uint8Array<ArrayBuffer>;
}

/** A model's inputs or outputs, by name. */
export type Arrays = Record<string, PlainTensor>;

/** How far a whole model's float output may be from the reference, relative to its largest value. */
export const TOLERANCE = 1e-3;

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
}

function signature(arrays: Arrays): string {
  return Object.entries(arrays)
    .map(([name, { dtype, shape }]) => `${name}: ${dtype} [${shape.join(', ')}]`)
    .sort()
    .join('; ');
}

function errorOfOne(actual: PlainTensor | undefined, expected: PlainTensor): number {
  let largestError = 0;
  let largestValue = 0;
  for (let index = 0; index < expected.data.length; index++) {
    const value = Number(expected.data[index]);
    largestError = Math.max(largestError, Math.abs(Number(actual?.data[index]) - value));
    largestValue = Math.max(largestValue, Math.abs(value));
  }
  return largestError === 0 ? 0 : largestError / largestValue;
}

/**
 * The worst error of any output, relative to that output's largest expected value. It is NaN if
 * either side holds a NaN. Throws if names, types or shapes differ.
 */
export function relativeError(actual: Arrays, expected: Arrays): number {
  if (signature(actual) !== signature(expected)) {
    throw new Error(`expected outputs ${signature(expected)}, got ${signature(actual)}`);
  }
  return Math.max(...Object.entries(expected).map(([name, one]) => errorOfOne(actual[name], one)));
}

/** The index of the largest score in a classifier's one output. */
export function topClass(outputs: Arrays): number {
  const scores = Array.from<number | bigint, number>(Object.values(outputs)[0]?.data ?? [], Number);
  return scores.indexOf(Math.max(...scores));
}
