import { loadModel, runtimeInfo } from 'lanewise';

import { counting, f32 } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import {
  EXAMPLE,
  exampleTensors,
  expectExampleResults,
  expectExampleRuns,
} from '../support/example.js';
import { node, op } from '../support/graph.js';
import { runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { encodeOnnx, onnxModel } from '../support/onnx-model.js';

describe('overlapping runs', () => {
  test('each get their own result', () =>
    withModel(EXAMPLE, async (model) => {
      await Promise.all([3, 1, 40, 3, 0, 7].map((batch) => expectExampleRuns(model, batch)));
    }));

  test('are not harmed by one that fails', () =>
    withModel(EXAMPLE, async (model) => {
      const runs = [expectExampleRuns(model, 3), model.run({}), expectExampleRuns(model, 5)];
      const outcomes = await Promise.allSettled(runs);
      expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    }));

  test('may share feeds between models', async () => {
    const models = await Promise.all([loadModel(EXAMPLE), loadModel(EXAMPLE)]);
    const tensors = exampleTensors();
    for (const results of await Promise.all(models.map((model) => model.run(tensors))))
      expectExampleResults(results);
    await models[0].dispose();
    await expectExampleRuns(models[1]);
    await models[1].dispose();
  });
});

describe('a signal', () => {
  test.each([
    ['an error', new Error('no longer needed')],
    ['any value', 42],
  ])('that is aborted rejects with its reason, %s', (_, reason) =>
    withModel(EXAMPLE, async (model) => {
      await expect(model.run(exampleTensors(), { signal: AbortSignal.abort(reason) })).rejects.toBe(
        reason,
      );
      await expectExampleRuns(model);
    }),
  );

  test('that is not aborted changes nothing', () =>
    withModel(EXAMPLE, async (model) => {
      expectExampleResults(
        await model.run(exampleTensors(), { signal: new AbortController().signal }),
      );
    }));
});

test('a run leaves its feeds as they were', async () => {
  // Elementwise steps are the ones that could work in place.
  const feeds = { x: counting([40]) };
  const tensors = toTensors(feeds);
  await withModel(onnxModel(feeds, { y: op('Exp', [op('Neg', ['x'])]) }), (model) =>
    model.run(tensors),
  );
  expectClose(tensors, feeds);
});

test('one tensor may feed two inputs, and a result may feed the next run', async () => {
  const a = f32([1, 2]);
  await withModel(onnxModel({ a, b: a }, { y: op('Add', ['a', 'b']) }), async (model) => {
    let { y } = toTensors({ y: a });
    for (let step = 0; step < 3; step++) ({ y } = await model.run({ a: y, b: y }));
    expectClose({ y }, { y: f32([8, 16]) });
  });
});

describe('outputs that no step of their own computes', () => {
  const [x, weights] = [f32([1, 2]), f32([5, 6, 7])];
  const nodes = [
    node('Neg', ['x'], ['y']),
    node('Identity', ['y'], ['same']),
    node('Flatten', ['x'], ['view']),
  ];
  const expected = { x, weights, y: f32([-1, -2]), same: f32([-1, -2]), view: f32([1, 2], [2, 1]) };
  const bytes = encodeOnnx({
    inputs: { x },
    constants: { weights },
    nodes,
    outputs: Object.keys(expected),
  });

  test('may be an input, a constant, a view or one value twice', async () => {
    expectClose(await runLanewise(bytes, { x }), expected);
  });

  test.each(Object.keys(expected))(
    'are independent: writing to "%s" changes nothing else',
    (name) =>
      withModel(bytes, async (model) => {
        const tensors = toTensors({ x });
        const { [name]: written, ...others } = await model.run(tensors);
        written.data.fill(99);
        expectClose({ ...others, [name]: expected[name] }, expected);
        written.dispose();
        expectClose(await model.run(tensors), expected);
      }),
  );
});

test('profile lists each step with its shape, time and work', () =>
  withModel(
    onnxModel(
      { x: counting([4, 3]) },
      { y: op('Softmax', [op('MatMul', ['x', counting([3, 5])])]) },
    ),
    async (model) => {
      const steps = await model.profile(toTensors({ x: counting([4, 3]) }));
      const common = { name: expect.any(String), shape: [4, 5], milliseconds: expect.any(Number) };
      expect(steps).toMatchObject([
        { ...common, operator: 'MatMul', flops: 2 * 4 * 3 * 5 },
        { ...common, operator: 'Softmax' },
      ]);
    },
  ));

test('runtimeInfo names the binary, the threads and the size of the memory', () => {
  const { simd, threads, heapBytes } = runtimeInfo();
  expect({ simd, threads }).toEqual({ simd: globalThis.SIMD, threads: 1 });
  expect(heapBytes).toBeGreaterThan(0);
  expect(heapBytes % 65536).toBe(0);
});
