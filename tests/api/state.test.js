import { createBatcher, loadModel } from 'lanewise';

import { i32 } from '../support/arrays.js';
import { expectFailure, toTensors } from '../support/lanewise.js';
import { COUNTER } from '../support/stateful-model.js';
import { BOTH_PLACES } from '../worker/support.js';

const at = (index) => toTensors({ index: i32([index]) });
const count = async (model) => (await model.run(at(0))).y.data[0];

describe.each(BOTH_PLACES)('%s', (_, options) => {
  test('only a run that succeeds changes the state', async () => {
    await using model = await loadModel(COUNTER, options);
    expect(await count(model)).toBe(11);
    await expectFailure(() => model.run(at(5)), 'OUT_OF_RANGE');
    await model.profile(at(0));
    await model.inferShapes({ index: [1] });
    expect(await count(model)).toBe(12);
  });

  test('a reset takes its turn among the runs', async () => {
    await using model = await loadModel(COUNTER, options);
    const outcomes = await Promise.all([count(model), count(model), model.reset(), count(model)]);
    expect(outcomes).toEqual([11, 12, undefined, 11]);
  });

  test('signatures hide the state, and one that does not exist is refused', async () => {
    await using model = await loadModel(COUNTER, options);
    expect(model.signatures).toEqual({
      count: {
        inputs: [{ name: 'index', dtype: 'int32', shape: [1] }],
        outputs: [{ name: 'y', dtype: 'float32', shape: [1] }],
      },
    });
    const run = () => model.run(at(0), { signature: 'other' });
    await expectFailure(run, 'INVALID_ARGUMENT', '"other"', '"count"');
  });

  test.each([
    ['a run', (model) => model],
    ["a batcher's request", createBatcher],
  ])('%s that is aborted changes the state only if it resolves', async (_, runnerOf) => {
    await using model = await loadModel(COUNTER, options);
    const controller = new AbortController();
    const running = runnerOf(model).run(at(0), { signal: controller.signal });
    // A batcher has now handed it to the model.
    await Promise.resolve();
    controller.abort();
    const [{ status }] = await Promise.allSettled([running]);
    expect(await count(model)).toBe(status === 'fulfilled' ? 12 : 11);
  });
});
