import { getEventListeners } from 'node:events';

import { jest } from '@jest/globals';
import { createBatcher, LanewiseError, loadModel, tensor } from 'lanewise';

import { array, DTYPES, f32, fromBytes, i32, i64, sequence, STORAGE } from '../support/arrays.js';
import { float32, op } from '../support/graph.js';
import { expectFailure, toTensors } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { nestedModel } from '../support/onnx-nested.js';
import { seededRandom } from '../support/random.js';
import { COUNTER } from '../support/stateful-model.js';

const TABLE = [10, 11, 12, 13];

/** Swaps the last axes of `x`, and looks `ids` up in a table, which fails if one is out of range. */
const lookUpModel = (dtype) =>
  onnxModel(
    { x: { dtype, shape: ['batch', 'length', 2] }, ids: { dtype: 'int64', shape: ['batch'] } },
    { y: op('Transpose', ['x'], { perm: [0, 2, 1] }), found: op('Gather', [f32(TABLE), 'ids']) },
  );

function feedsOf(id, { rows = 1, length = 1 } = {}) {
  const x = f32(sequence(2 * rows * length), [rows, length, 2]);
  return toTensors({ x, ids: i64(Array(rows).fill(id)) });
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let model;
beforeAll(async () => {
  model = await loadModel(lookUpModel('float32'));
});

describe.each(DTYPES)('random traffic of %s', (dtype) => {
  const { integer, integers, chance, pick } = seededRandom(dtype.length * dtype.charCodeAt(0));

  function anyElements(shape) {
    const size = shape[0] * shape[1] * shape[2];
    if (dtype === 'string') return array(dtype, integers(size, 0, 999).map(String), shape);
    const bytes = size * STORAGE[dtype].BYTES_PER_ELEMENT * (dtype.startsWith('complex') ? 2 : 1);
    return fromBytes(dtype, shape, integers(bytes, 0, dtype === 'bool' ? 1 : 255));
  }

  const FAULTS = [
    (feeds) => ({ ...feeds, ids: i64(Array(feeds.ids.shape[0]).fill(TABLE.length)) }),
    (feeds) => ({ ...feeds, ids: i32([0]) }),
    (feeds) => ({ ...feeds, x: anyElements([1, 1, 3]) }),
    ({ x }) => ({ x }),
  ];

  function anyRequest() {
    const rows = pick([1, 1, 1, 2, 3, 9, 0]);
    const ids = i64(integers(chance(0.05) ? rows + 1 : rows, 0, TABLE.length - 1));
    const feeds = { x: anyElements([rows, integer(0, 2), 2]), ids };
    return chance(0.1) ? pick(FAULTS)(feeds) : feeds;
  }

  const outcomeOf = (promise) =>
    promise.then(
      (results) => ({ results }),
      (error) => ({ error }),
    );

  test.each([0, 2])('settles as solo runs do, with maxDelayMs: %i', async (maxDelayMs) => {
    await using typed = await loadModel(lookUpModel(dtype));
    const batcher = createBatcher(typed, { maxBatchSize: 8, maxDelayMs });
    const sent = [];
    for (let count = 0; count < 120; count++) {
      if (chance(0.1)) await (chance() ? pause(0) : Promise.resolve());
      const feeds = anyRequest();
      const controller = chance(0.6) ? new AbortController() : undefined;
      const signal = controller?.signal;
      sent.push({
        feeds,
        controller,
        outcome: outcomeOf(batcher.run(toTensors(feeds), { signal })),
      });
      if (chance(0.15)) pick(sent.slice(-6)).controller?.abort();
    }
    await batcher.close();
    expect(batcher.stats.queued).toBe(0);
    expect(batcher.stats.largestBatch).toBeGreaterThan(1);

    for (const { feeds, controller, outcome } of sent) {
      const { results, error } = await outcome;
      if (error && error === controller?.signal.reason) continue;
      const solo = await outcomeOf(typed.run(toTensors(feeds)));
      expect([error?.code, error?.message]).toEqual([solo.error?.code, solo.error?.message]);
      for (const [name, expected] of Object.entries(solo.results ?? {})) {
        expect(results[name].equals(expected, { bitwise: true })).toBe(true);
      }
    }
  });
});

test('a request that fails in the run fails alone', async () => {
  const batcher = createBatcher(model);
  const outcomes = await Promise.allSettled([0, 7, 2].map((id) => batcher.run(feedsOf(id))));
  const seen = outcomes.map(({ value, reason }) => value?.found.data[0] ?? reason.code);
  expect(seen).toEqual([10, 'OUT_OF_RANGE', 12]);
  expect(batcher.stats.reason).toMatch('index 7');
});

test('the oldest group goes first, up to maxBatchSize rows', async () => {
  const batcher = createBatcher(model, { maxBatchSize: 3 });
  const order = [];
  const shapes = [{ rows: 2 }, { length: 2 }, {}, {}, { length: 2 }, { rows: 5 }];
  await Promise.all(
    shapes.map((shape, index) => batcher.run(feedsOf(0, shape)).then(() => order.push(index))),
  );
  expect(order).toEqual([0, 2, 1, 4, 3, 5]);
  expect(batcher.stats).toEqual({ requests: 6, batches: 4, largestBatch: 2, queued: 0 });
});

test('a lone request waits for no turn of the event loop', async () => {
  const served = createBatcher(model).run(feedsOf(0));
  const turned = new Promise((resolve) => setImmediate(resolve, 'turned'));
  expect(await Promise.race([served.then(() => 'served'), turned])).toBe('served');
});

test('nor do requests that are awaited in turn, until their slice of time is up', async () => {
  const clock = jest.spyOn(performance, 'now').mockReturnValue(0);
  try {
    const batcher = createBatcher(model);
    let hasTurned = false;
    setImmediate(() => (hasTurned = true));
    for (let count = 0; count < 20; count++) await batcher.run(feedsOf(0));
    expect(hasTurned).toBe(false);

    for (let count = 1; count <= 20; count++) {
      clock.mockReturnValue(10 * count);
      await batcher.run(feedsOf(0));
    }
    expect(hasTurned).toBe(true);
  } finally {
    clock.mockRestore();
  }
});

test('with a delay, requests wait until the batch is full or the batcher closes', async () => {
  const batcher = createBatcher(model, { maxBatchSize: 2, maxDelayMs: 1e9 });
  const first = batcher.run(feedsOf(0));
  await pause(5);
  expect(batcher.stats).toMatchObject({ batches: 0, queued: 1 });
  await Promise.all([first, batcher.run(feedsOf(1))]);
  expect(batcher.stats).toMatchObject({ batches: 1, queued: 0 });

  const last = batcher.run(feedsOf(3));
  await pause(5);
  await batcher.close();
  expect(batcher.stats).toMatchObject({ batches: 2, queued: 0 });
  expect((await last).found.toArray()).toEqual([13]);
  await expectFailure(() => batcher.run(feedsOf(0)), 'DISPOSED', 'closed');
});

test('requests that share a signal add one listener to it, as Node warns of many', async () => {
  const batcher = createBatcher(model);
  const { signal } = new AbortController();
  const served = sequence(20, () => batcher.run(feedsOf(0), { signal }));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  await Promise.all(served);
});

test('a full queue rejects at once, and an abort makes room', async () => {
  const batcher = createBatcher(model, { maxQueued: 2 });
  const controller = new AbortController();
  const calls = [batcher.run(feedsOf(0), controller), batcher.run(feedsOf(1))];
  calls.push(batcher.run(feedsOf(2)));
  controller.abort('no longer wanted');
  calls.push(batcher.run(feedsOf(3)));
  const outcomes = await Promise.allSettled(calls);
  const seen = outcomes.map(({ value, reason }) => value?.found.data[0] ?? reason.code ?? reason);
  expect(seen).toEqual(['no longer wanted', 11, 'LIMIT_EXCEEDED', 13]);
});

test('a request runs on its feeds as they were given', async () => {
  const batcher = createBatcher(model);
  const feeds = feedsOf(1);
  const first = batcher.run(feeds);
  feeds.ids.data[0] = 2n;
  const second = batcher.run(feeds);
  feeds.ids.dispose();
  expect([(await first).found.data[0], (await second).found.data[0]]).toEqual([11, 12]);
  await expectFailure(() => batcher.run(feeds), 'DISPOSED', '"ids"');
});

test('disposing the model rejects what is queued', async () => {
  const doomed = await loadModel(lookUpModel('float32'));
  const batcher = createBatcher(doomed);
  const calls = Promise.allSettled([batcher.run(feedsOf(0)), batcher.run(feedsOf(1))]);
  await doomed.dispose();
  for (const { reason } of await calls) {
    expect(reason).toBeInstanceOf(LanewiseError);
    expect(reason.code).toBe('DISPOSED');
  }
});

test('a model with state gets its requests one by one, in order', async () => {
  await using counter = await loadModel(COUNTER);
  const batcher = createBatcher(counter, { signature: 'count' });
  const results = await Promise.all(sequence(3, () => batcher.run(toTensors({ index: i32([0]) }))));
  expect(results.map(({ y }) => y.data[0])).toEqual([11, 12, 13]);
  expect(batcher.stats).toMatchObject({ batches: 3, reason: 'the model has state' });
});

test('a model that takes a sequence gets its requests one by one', async () => {
  const inputs = { parts: { ...float32('length'), sequence: true } };
  const y = op('ConcatFromSequence', ['parts'], { axis: 0 });
  await using joiner = await loadModel(nestedModel(inputs, { y }));
  const batcher = createBatcher(joiner);
  const requests = [[[1], [2, 3]], [[4]]];
  const results = await Promise.all(
    requests.map((parts) => batcher.run({ parts: parts.map((part) => tensor(part)) })),
  );
  expect(results.map((result) => result.y.toArray())).toEqual([[1, 2, 3], [4]]);
  expect(batcher.stats.reason).toMatch('"parts" is a sequence');
});

test.each([
  [{ maxBatchSize: 0 }, 'maxBatchSize'],
  [{ maxQueued: 1.5 }, 'maxQueued'],
  [{ maxDelayMs: -1 }, 'maxDelayMs'],
  [{ batchAxes: null }, 'batchAxes'],
  [{ batchAxes: { z: 0 } }, '"z"'],
  [{ batchAxes: { x: 3 } }, '"x"'],
  [{ signature: 'other' }, '"other"'],
])('the option %j is refused', (options, mention) =>
  expectFailure(() => createBatcher(model, options), 'INVALID_ARGUMENT', mention),
);

test('anything but a model is refused', () =>
  expectFailure(() => createBatcher(Promise.resolve(model)), 'INVALID_ARGUMENT', 'Promise'));
