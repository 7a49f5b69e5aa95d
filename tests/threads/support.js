import { init, runtimeInfo } from 'lanewise';

export async function useThreads(threads) {
  await init({ threads });
  expect(runtimeInfo()).toMatchObject({ threads, sharedMemory: true });
}

/**
 * Asserts that `compute`, which gives tensors by name, gives the same bits on 1, 2 and 3 threads.
 * The pool comes first: a new plan shares every stage, before it learns which are too small.
 */
export async function expectSameOnAnyThreads(compute) {
  const results = [];
  for (const threads of [3, 2, 1]) {
    await useThreads(threads);
    results.unshift(await compute());
  }
  const [alone, ...shared] = results;
  expect(Object.keys(alone)).not.toEqual([]);
  for (const outputs of shared) {
    const differs = (name) => !outputs[name].equals(alone[name], { bitwise: true });
    expect(Object.keys(alone).filter(differs)).toEqual([]);
  }
}
