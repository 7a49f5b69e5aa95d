import { getEventListeners } from 'node:events';

import { createBatcher, loadModel } from 'lanewise';

import { expectFailure } from '../support/lanewise.js';
import { BOTH_PLACES, COUNTING, endless, expectCounts, upTo } from './support.js';

const reason = { why: 'only this very object will do' };

describe.each(BOTH_PLACES)('%s', (_, options) => {
  let model;
  beforeAll(async () => (model = await loadModel(COUNTING, options)));
  afterAll(() => model.dispose());

  test.each(['run', 'profile'])('%s stops between steps, and the model works', async (method) => {
    const controller = new AbortController();
    const running = model[method](endless(), { signal: controller.signal });
    setTimeout(() => controller.abort(reason), 30);
    await expect(running).rejects.toBe(reason);
    await expectCounts(model);
  });

  test('a queued run is rejected while the one ahead of it goes on', async () => {
    const [ahead, behind] = [new AbortController(), new AbortController()];
    const first = model.run(endless(), { signal: ahead.signal });
    const second = model.run(endless(), { signal: behind.signal });
    const third = expectCounts(model);
    behind.abort(reason);
    await expect(second).rejects.toBe(reason);
    ahead.abort(42);
    await expect(first).rejects.toBe(42);
    await third;
  });

  test('a controller in place of its signal is refused', async () => {
    for (const runner of [model, createBatcher(model)]) {
      const run = () => runner.run(upTo(1), { signal: new AbortController() });
      await expectFailure(run, 'INVALID_ARGUMENT', 'signal', 'AbortController');
    }
  });

  test('another model runs meanwhile', async () => {
    const controller = new AbortController();
    const running = model.run(endless(), { signal: controller.signal });
    await using other = await loadModel(COUNTING, options);
    await expectCounts(other);
    controller.abort(reason);
    await expect(running).rejects.toBe(reason);
  });

  test('many runs put one listener on the signal that they share', async () => {
    const { signal } = new AbortController();
    const runs = Array.from({ length: 30 }, (_, count) => model.run(upTo(count), { signal }));
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    expect((await Promise.all(runs)).map(({ y }) => y.toArray())).toEqual([...runs.keys()]);
  });

  test.each([
    ['download', 'total'],
    ['prepare', 0],
    ['prepare', 1],
  ])('a load can be aborted in %s, at %s', async (phase, at) => {
    const controller = new AbortController();
    const onProgress = (progress) => {
      const isDue = progress.phase === phase && progress.loaded === (progress[at] ?? at);
      if (isDue) controller.abort(reason);
    };
    const loading = loadModel(COUNTING, { ...options, signal: controller.signal, onProgress });
    await expect(loading).rejects.toBe(reason);
    await expectCounts(model);
  });
});
