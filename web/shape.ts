import { invalidArgument, LanewiseError, show } from './errors.ts';

// The core's limits, for tensors that are made before it is loaded.
export const MAX_RANK = 12;
const MAX_SIZE = 0x7fff0000;

/** Checks a caller's shape, and copies it. */
export function checkShape(shape: unknown): number[] {
  const isLength = (length: unknown): length is number =>
    Number.isInteger(length) && (length as number) >= 0;
  const lengths: unknown[] = Array.isArray(shape) ? Array.from(shape) : [NaN];
  if (!lengths.every(isLength)) {
    return invalidArgument(`expected a shape of whole numbers, got ${show(shape)}`);
  }
  if (lengths.length > MAX_RANK) {
    throw new LanewiseError(
      'LIMIT_EXCEEDED',
      `rank ${lengths.length} is past the limit of ${MAX_RANK}`,
    );
  }
  if (sizeOf(lengths.filter((length) => length > 0)) > MAX_SIZE) {
    throw new LanewiseError(
      'LIMIT_EXCEEDED',
      `shape ${show(shape)} is past the limit of ${MAX_SIZE} elements`,
    );
  }
  return lengths;
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}
