import * as ours from 'lanewise/onnxruntime';
import * as theirs from 'onnxruntime-web';

import { expectFailure } from '../support/lanewise.js';

theirs.env.wasm.numThreads = 1;
theirs.env.logLevel = 'fatal';

/** What a program can see of a tensor. */
export const seen = ({ type, dims, size, location, data }) => ({
  type,
  dims: [...dims],
  size,
  location,
  array: data.constructor.name,
  data: [...data],
});

/** Asserts that `program` returns the same when it is given either runtime. */
export async function expectSame(program) {
  expect(await program(ours)).toEqual(await program(theirs));
}

/** Asserts that `program` fails on both runtimes, and on ours as `expectFailure` describes. */
export async function expectBothFail(program, ...failure) {
  await expect((async () => program(theirs))()).rejects.toBeDefined();
  await expectFailure(() => program(ours), ...failure);
}
