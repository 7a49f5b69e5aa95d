import { mapValues, valuesOf } from './arrays.js';

// A value may be off by `absolute`, plus `relative` times the expected value, plus `ofLargest`
// times the largest finite expected value. A quantised integer may be off by `steps`.

/** For operators that only move or select values. */
export const EXACT = {};
/** For long sums, whose rounding error follows the terms and not the result. */
export const SUMMED = { ofLargest: 1e-4, absolute: 1e-6 };
export const WHOLE_MODEL = { ofLargest: 1e-3 };

const ELEMENTWISE = {
  float64: { relative: 1e-10, absolute: 1e-12 },
  float32: { relative: 2e-5, absolute: 2e-6 },
  complex64: { relative: 2e-5, absolute: 2e-6 },
  float16: { relative: 2 ** -9, absolute: 2 ** -10 },
  bfloat16: { relative: 2 ** -6, absolute: 2 ** -7 },
};

function findDifferences(actual, expected, { absolute = 0, relative = 0, ofLargest = 0 }) {
  const largest = expected
    .filter(Number.isFinite)
    .reduce((max, value) => Math.max(max, Math.abs(value)), 0);
  const floor = absolute + ofLargest * largest;
  const isClose = (got, want) =>
    Number.isFinite(want)
      ? Math.abs(got - want) <= floor + relative * Math.abs(want)
      : Object.is(got, want);
  return expected.flatMap((want, index) =>
    isClose(actual[index], want) ? [] : `[${index}] is ${actual[index]}, expected ${want}`,
  );
}

/**
 * Asserts that two sets of named tensors agree in names, types, shapes and values. The tolerance
 * for floats defaults to a few rounding steps of the type. NaN and the infinities
 * must match exactly.
 */
export function expectClose(actual, expected, tolerance) {
  const describe = ({ dtype, shape, data }) => `${dtype} [${shape}], data of ${data.length}`;
  expect(mapValues(actual, describe)).toEqual(mapValues(expected, describe));

  for (const [name, want] of Object.entries(expected)) {
    const ofType = ELEMENTWISE[want.dtype];
    const allowed = ofType ? (tolerance ?? ofType) : { absolute: tolerance?.steps };
    const wrong = findDifferences(valuesOf(actual[name]), valuesOf(want), allowed);
    if (wrong.length > 0) {
      const summary = `"${name}" (${describe(want)}) differs in ${wrong.length} places`;
      throw new Error([summary, ...wrong.slice(0, 6)].join('\n  '));
    }
  }
}
