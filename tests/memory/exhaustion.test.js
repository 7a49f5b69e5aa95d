// Refuses each allocation of a task in turn, in the core and in the bindings alike.

import { mapValues } from '../support/arrays.js';
import { EXAMPLE, exampleFeeds, expectExampleResults } from '../support/example.js';
import { runOnRecords, startHostile, withRunner } from '../support/instances.js';
import { SUBJECTS } from './subjects.js';

const lanewise = await startHostile();
const { bytesInUse, refuseRequests } = lanewise.core();
const bystander = await lanewise.loadModel(EXAMPLE);

/** Gives the values of what `compute` returns, and frees every tensor that passes through `hold`. */
async function valuesFrom(compute) {
  const held = [];
  const hold = (value) => (held.push(value), value);
  try {
    return (await compute(hold)).map((value) => hold(value).toArray());
  } finally {
    for (const value of held) value.dispose();
  }
}

describe.each([
  ['one allocation', (first) => first + 1],
  ['all from one allocation on', () => 2 ** 32 - 1],
])('refusing %s', (_, endOf) => {
  /**
   * `scenario(attempt)` calls `attempt(task)`, which runs the task short of memory and then, if that
   * failed, in peace. The scenario must end as it always does, and leave no byte behind.
   */
  async function expectRecovery(scenario) {
    let [first, requests, failures] = [0, 1, 0];
    async function attempt(task) {
      refuseRequests(first, endOf(first));
      const [outcome] = await Promise.allSettled([task()]);
      requests = refuseRequests(0, 0);
      if (outcome.status === 'fulfilled') return outcome.value;
      failures++;
      const { code, message } = Object(outcome.reason);
      expect(`${code}: ${message}`).toMatch(/^OUT_OF_MEMORY: .*\b\d+ more bytes/);
      return task();
    }

    const expected = await scenario((task) => task());
    await expectBystanderRuns();
    const before = bytesInUse();
    for (; first < requests; first++) {
      const result = await scenario(attempt);
      expect({ first, result, lost: bytesInUse() - before }).toEqual({
        first,
        result: expected,
        lost: 0,
      });
    }
    expect(failures).toBeGreaterThan(0);
    await expectBystanderRuns();
  }

  describe.each(Object.entries(SUBJECTS))('of %s', (_, { file, feeds }) => {
    const [small, large] = [feeds(2), feeds(9)];

    test('in a load', () =>
      expectRecovery(async (attempt) => {
        const model = await attempt(() => lanewise.loadModel(file));
        const results = await runOnRecords(lanewise, model, small).finally(() => model.dispose());
        return [model.inputs, model.outputs, results];
      }));

    test('in a first run', () =>
      expectRecovery((attempt) => withRunner(lanewise, file, (run) => attempt(() => run(small)))));

    test('in a run at new shapes', () =>
      expectRecovery((attempt) =>
        withRunner(lanewise, file, async (run) => [
          await run(small),
          await attempt(() => run(large)),
          await run(small),
        ]),
      ));

    test('in inferShapes', () => {
      const shapes = mapValues(large, ({ shape }) => shape);
      return expectRecovery((attempt) =>
        withRunner(lanewise, file, (_, model) => attempt(() => model.inferShapes(shapes))),
      );
    });
  });

  test('in eager calls', () => {
    const { tensor, concat, matmul, quantize, split } = lanewise;
    const compute = async (hold) => {
      const x = hold(tensor([1, 2, 3, 4], { shape: [2, 2] }));
      const words = hold(tensor(['one', 'two'.repeat(999)]));
      const bytes = hold(quantize(hold(matmul(x, x)), { scale: 0.5, zeroPoint: 3 }));
      return [hold(concat([words, words])), hold(bytes.clone()), ...split(bytes, 2)];
    };
    // A failure may drop a kept plan, which takes two calls to make again.
    return expectRecovery(async (attempt) => [
      await attempt(() => valuesFrom(compute)),
      await valuesFrom(compute),
    ]);
  });
});

async function expectBystanderRuns() {
  expectExampleResults(await runOnRecords(lanewise, bystander, exampleFeeds()));
}
