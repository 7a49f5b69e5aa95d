import { add, init, runtimeInfo, tensor } from 'lanewise';

import { array, sequence } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { expectFailure, toTensors, withModel } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { useThreads } from './support.js';

describe.each([1, 2, 3])('on %i threads', (threads) => {
  const COUNT = 200_000;
  const table = array('float32', [10, 11, 12]);
  const indices = (wrong = {}) => ({
    indices: array(
      'int64',
      sequence(COUNT, (at) => wrong[at] ?? at % 3),
    ),
  });
  const lookUp = onnxModel(indices(), { y: op('Gather', [table, 'indices']) });

  beforeAll(() => useThreads(threads));

  // The helpers' shares start at a third, a half and two thirds, so they meet theirs at once.
  test.each([
    ['the only bad index', { [COUNT / 2]: 77 }],
    ['the first of several', { 66_000: 77, 66_667: 88, 100_000: 88, 133_334: 88 }],
  ])('an error names %s, and the model works afterwards', async (_, wrong) => {
    await withModel(lookUp, async (model) => {
      const feeds = toTensors(indices(wrong));
      for (let round = 0; round < 50; round++) {
        await expectFailure(() => model.run(feeds), 'OUT_OF_RANGE', '77');
      }
      const { y } = await model.run(toTensors(indices()));
      expect(y.data.every((value, at) => value === 10 + (at % 3))).toBe(true);
    });
  });

  test('data is right after the heap has grown, and is never in shared memory', () => {
    const { heapBytes } = runtimeInfo();
    const large = tensor(new Float32Array(heapBytes / 4).fill(1));
    const { data } = add(large, large);
    expect(runtimeInfo().heapBytes).toBeGreaterThan(heapBytes);
    expect(data.every((value) => value === 2)).toBe(true);
    expect(Object.prototype.toString.call(data.buffer)).toBe('[object ArrayBuffer]');
  });
});

test('init without a count leaves the pool as it is', async () => {
  await useThreads(3);
  await init();
  expect(runtimeInfo().threads).toBe(3);
});

test('overlapping resizes take effect in order, while work goes on', async () => {
  const ones = tensor(new Float32Array(1 << 18).fill(1));
  const resizes = [5, 1, 6, 2].map(async (threads) => {
    await init({ threads });
    expect(add(ones, ones).data.every((value) => value === 2)).toBe(true);
  });
  await Promise.all(resizes);
  expect(runtimeInfo().threads).toBe(2);
});

test.each([0, -1, 1.5, NaN, '2', null])('threads: %p is refused', async (threads) => {
  await expectFailure(() => init({ threads }), 'INVALID_ARGUMENT', 'threads');
});
