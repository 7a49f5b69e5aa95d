import fc from 'fast-check';

import { bytesOf, fromBytes, sizeOf, STORAGE } from '../support/arrays.js';

export const check = (...property) =>
  fc.assert(fc.property(...property), { seed: 16, numRuns: 60 });

/** Scalars and empty shapes among them. */
export const shapes = (minLength = 0, leastLength = 0) =>
  fc.array(fc.integer({ min: leastLength, max: 5 }), { minLength, maxLength: 4 });

/** Any bits at all, so every NaN payload and all 64 bits of an integer count. */
export function records(dtype, shape) {
  const exactly = (length) => ({ minLength: length, maxLength: length });
  const size = sizeOf(shape);
  if (dtype === 'string') {
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom('\0', '\ufeff'), fc.string({ unit: 'binary', ...exactly(1) })),
      maxLength: 4,
    });
    return fc.array(text, exactly(size)).map((data) => ({ dtype, shape, data }));
  }
  const length = size * STORAGE[dtype].BYTES_PER_ELEMENT * (dtype.startsWith('complex') ? 2 : 1);
  return fc
    .uint8Array({ ...exactly(length), max: dtype === 'bool' ? 1 : 255 })
    .map((bytes) => fromBytes(dtype, shape, bytes));
}

export const anyRecord = (dtype, ...limits) =>
  shapes(...limits).chain((shape) => records(dtype, shape));

/** What a tensor or a record holds, in a form that Jest compares bit for bit. */
export const contents = ({ dtype, shape, data }) => ({
  dtype,
  shape: [...shape],
  data: dtype === 'string' ? [...data] : Buffer.from(bytesOf({ data })).toString('hex'),
});
