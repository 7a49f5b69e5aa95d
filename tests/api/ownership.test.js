import { jest } from '@jest/globals';
import { loadModel, runtimeInfo, tensor } from 'lanewise';
import { InferenceSession, Tensor } from 'lanewise/onnxruntime';

import { f32, i64, zeros } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import {
  EXAMPLE,
  exampleTensors,
  expectExampleResults,
  expectExampleRuns,
} from '../support/example.js';
import { op } from '../support/graph.js';
import { expectFailure, runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';

const MEBIBYTE = 2 ** 20;

/** Each entry's way to load a model, and to make a tensor. */
const STARTERS = {
  lanewise: async (bytes) => [await loadModel(bytes), ({ data }) => tensor(data)],
  'lanewise/onnxruntime': async (bytes) => [
    await InferenceSession.create(bytes),
    ({ data }) => new Tensor(data),
  ],
};

async function growHeap() {
  const before = runtimeInfo().heapBytes;
  const feeds = { x: zeros(before / Float32Array.BYTES_PER_ELEMENT) };
  await runLanewise(onnxModel(feeds, { y: op('ReduceMax', ['x']) }), feeds);
  expect(runtimeInfo().heapBytes).toBeGreaterThan(before);
}

// These come first, while the heap is small enough for a leak to make it grow.
describe('the heap stays bounded', () => {
  async function expectGrowthBelow(bytes, repeat, action) {
    await action();
    const before = runtimeInfo().heapBytes;
    for (let count = 0; count < repeat; count++) await action();
    expect(runtimeInfo().heapBytes - before).toBeLessThan(bytes);
  }

  test('when models are loaded and disposed', async () => {
    const feeds = { x: zeros(1, 1024) };
    const bytes = onnxModel(feeds, { y: op('MatMul', ['x', zeros(1024, 1024)]) });
    await expectGrowthBelow(32 * MEBIBYTE, 25, () => runLanewise(bytes, feeds));
  });

  test('when results are never disposed', async () => {
    const x = f32(1);
    const bytes = onnxModel({ x }, { y: op('Expand', ['x', i64([MEBIBYTE])]) });
    await withModel(bytes, (model) =>
      expectGrowthBelow(256 * MEBIBYTE, 128, () => model.run(toTensors({ x }))),
    );
  });
});

describe('results', () => {
  test('are not overwritten by later runs', () =>
    withModel(EXAMPLE, async (model) => {
      const first = await model.run(exampleTensors());
      await model.run({ ...exampleTensors(), ...toTensors({ offset: f32([0, 0]) }) });
      await expectExampleRuns(model, 50);
      expectExampleResults(first);
    }));

  test('outlive their model and their feeds', async () => {
    const tensors = exampleTensors();
    const results = await withModel(EXAMPLE, (model) => model.run(tensors));
    for (const feed of Object.values(tensors)) feed.dispose();
    await withModel(EXAMPLE, (model) => expectExampleRuns(model, 50));
    expectExampleResults(results);
  });
});

describe('data', () => {
  test('stays valid when the heap grows, whether read before or after', () =>
    withModel(EXAMPLE, async (model) => {
      const tensors = exampleTensors();
      const [early, late] = [await model.run(tensors), await model.run(tensors)];
      const { dtype, shape, data } = early.scores;
      await growHeap();
      expectExampleResults({ scores: { dtype, shape, data } });
      expect(early.scores.data).toBe(data);
      expectExampleResults(late);
      expectExampleResults(await model.run(tensors));
    }));

  test('stays valid after its tensor is disposed', async () => {
    const { scores } = await withModel(EXAMPLE, (model) => model.run(exampleTensors()));
    const { dtype, shape, data } = scores;
    scores.dispose();
    await withModel(EXAMPLE, (model) => expectExampleRuns(model, 50));
    expectExampleResults({ scores: { dtype, shape, data } });
  });

  test('may be written between runs, through one reference', () =>
    withModel(EXAMPLE, async (model) => {
      const tensors = exampleTensors(1);
      expectExampleResults(await model.run(tensors), 1);
      const { data } = tensors.offset;
      for (const offset of [10, 20]) {
        data.fill(offset);
        expectClose(await model.run(tensors), { scores: f32([offset + 4, offset + 5], [1, 2]) });
      }
    }));
});

describe('disposing', () => {
  async function expectDisposed(model) {
    await expectFailure(() => model.run(exampleTensors()), 'DISPOSED');
    await expectFailure(() => model.profile(exampleTensors()), 'DISPOSED');
    await expectFailure(() => model.inferShapes({ features: [1, 3], offset: [2] }), 'DISPOSED');
  }

  test('a model twice is harmless, and ends its use', async () => {
    const model = await loadModel(EXAMPLE);
    await model.dispose();
    await model.dispose();
    await expectDisposed(model);
  });

  test('a model works through Symbol.dispose', async () => {
    const model = await loadModel(EXAMPLE);
    await model[Symbol.dispose]();
    await expectDisposed(model);
  });

  test('a model lets a run that has begun end well or fail as disposed', async () => {
    const model = await loadModel(EXAMPLE);
    const running = model.run(exampleTensors());
    const settled = running.then(expectExampleResults, (error) =>
      expect(error.code).toBe('DISPOSED'),
    );
    await model.dispose();
    await settled;
  });

  test('a tensor makes it no feed', () =>
    withModel(EXAMPLE, async (model) => {
      const tensors = exampleTensors();
      tensors.offset[Symbol.dispose]();
      await expectFailure(() => model.run(tensors), 'DISPOSED');
      await expectExampleRuns(model);
    }));
});

test.each(Object.keys(STARTERS))(
  'through %s, a result that comes back as an input stays in the heap, even past its budget',
  async (entry) => {
    const feeds = { token: f32([1]), cache: zeros(17 * MEBIBYTE) };
    const bytes = onnxModel(feeds, { next: op('Add', ['cache', 'token']) });
    const [model, toTensor] = await STARTERS[entry](bytes);

    // Elements enter the heap through this method.
    const set = jest.spyOn(Uint8Array.prototype, 'set');
    let cache = toTensor(feeds.cache);
    for (let step = 0; step < 4; step++) {
      cache = (await model.run({ token: toTensor(feeds.token), cache })).next;
    }
    const largeCopies = set.mock.calls.filter(([source]) => source.length > MEBIBYTE).length;
    set.mockRestore();
    expect(largeCopies).toBe(1);
    expect(cache.data.at(-1)).toBe(4);
  },
);
