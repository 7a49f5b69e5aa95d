import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

import { array, bytesOf, DTYPES, fromBytes, sizeOf } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { expectFailure, toTensor } from '../support/lanewise.js';
import { PYTHON } from '../support/python.js';
import { seededRandom } from '../support/random.js';

/** b, i, u, f, c or s. */
export const kindOf = (dtype) => (dtype === 'bfloat16' ? 'f' : dtype[0]);

// The dtype of a result, given that of the inputs.
export const same = (dtype) => dtype;
export const floating = (dtype) => ('biu'.includes(kindOf(dtype)) ? 'float32' : dtype);
export const always = (dtype) => () => dtype;

const PARTS = { complex64: 'float32', complex128: 'float64' };
export const realPart = (dtype) => PARTS[dtype] ?? dtype;

const random = seededRandom(3);

/** Unsigned and bool values keep to the part of `range` that they can hold. */
export function sample(dtype, shape, [low, high] = [-9, 9]) {
  if (dtype === 'string') return array(dtype, Array(sizeOf(shape)).fill('text'), shape);
  if (dtype in PARTS)
    return { ...random.typed(PARTS[dtype], [...shape, 2], [low, high]), dtype, shape };
  const kind = kindOf(dtype);
  const least = 'bu'.includes(kind) ? Math.max(low, 0) : low;
  return random.typed(dtype, shape, [least, kind === 'b' ? 1 : high]);
}

/** Starting Python costs more than every case of a file, so they all go in one batch. */
const batch = { requests: [], answers: undefined };

/** Call it while tests are being declared. It gives a function for a test to call. */
export function numpy(expression, records, dtype) {
  const inputs = records.map((record) => ({
    ...record,
    data: Buffer.from(bytesOf(record)).toString('base64'),
  }));
  const index = batch.requests.push({ expression, inputs, dtype }) - 1;
  return () => {
    const script = fileURLToPath(new URL('evaluate.py', import.meta.url));
    batch.answers ??= JSON.parse(
      execFileSync(PYTHON, ['-B', script], {
        input: JSON.stringify(batch.requests),
        maxBuffer: 2 ** 28,
      }),
    );
    const { shape, data } = batch.answers[index];
    return fromBytes(dtype, shape, Buffer.from(data, 'base64'));
  };
}

export function expectAgrees(actual, expected, tolerance) {
  expect(actual.dtype).toBe(expected.dtype);
  const asReals = ({ dtype, shape, data }) => ({ result: { dtype: realPart(dtype), shape, data } });
  expectClose(asReals(actual), asReals(expected), tolerance);
}

/**
 * Checks an operator on all sixteen dtypes: it agrees with a NumPy expression on the `kinds` that
 * it takes, and refuses the others by name. Each entry of `shapes` has one for each input.
 */
export function testOperator(name, call, expression, options) {
  const { kinds, shapes, result = same, ranges = [], refusal = 'TYPE_MISMATCH' } = options;
  describe(`${name} as ${expression}`, () => {
    for (const dtype of DTYPES) {
      const samples = shapes.map((each) =>
        each.map((shape, index) => sample(dtype, shape, ranges[index])),
      );
      const apply = (records) => call(...records.map((record) => toTensor(record)));
      if (!kinds.includes(kindOf(dtype)) || options.except?.includes(dtype)) {
        if (dtype === 'string' && options.takesStrings) continue;
        test(`refuses ${dtype}`, () =>
          expectFailure(() => apply(samples[0]), refusal, `${name}: `));
        continue;
      }
      const expected = samples.map((records) => numpy(expression, records, result(dtype)));
      test(dtype, () => {
        const tolerance = options.tolerance?.[realPart(result(dtype))];
        // The second and third calls plan for, and then reuse, what the first inferred.
        for (let repeat = 0; repeat < 3; repeat++) {
          samples.forEach((records, index) =>
            expectAgrees(apply(records), expected[index](), tolerance),
          );
        }
      });
    }
  });
}
