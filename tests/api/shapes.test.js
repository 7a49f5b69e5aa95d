import { counting, f32, i64 } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { EXAMPLE, expectExampleRuns } from '../support/example.js';
import { float32, op } from '../support/graph.js';
import { expectFailure, toTensors, withModel } from '../support/lanewise.js';
import { add, relu, weightedLayers } from '../support/layers.js';
import { onnxModel } from '../support/onnx-model.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const random = seededRandom(1);
const { conv } = weightedLayers(random);

const features = relu(conv('image', 3, 18, { strides: [2, 2] }));
const mixed = add(conv(conv(features, 18, 18, { group: 18 }), 18, 18), features);
const pooled = op('MaxPool', [mixed], { kernel_shape: [2, 2] });
const CNN = onnxModel(
  { image: float32('batch', 3, 'height', null) },
  { pooled, vector: op('Flatten', [op('GlobalAveragePool', [pooled])]) },
);

const RESHAPER = onnxModel(
  { x: float32('length'), shape: { dtype: 'int64', shape: [2] } },
  { reshaped: relu(op('Reshape', ['x', 'shape'])), negated: op('Neg', ['x']) },
);

describe('inputs and outputs', () => {
  test('list names, types and shapes in the order of the file', () =>
    withModel(EXAMPLE, (model) => {
      expect(model.inputs).toEqual([
        { name: 'features', ...float32('batch', 3) },
        { name: 'offset', ...float32(2) },
      ]);
      expect(model.outputs).toEqual([{ name: 'scores', ...float32('batch', 2) }]);
    }));

  test('give null for a dimension without a name', () =>
    withModel(CNN, (model) => {
      expect(model.inputs).toEqual([{ name: 'image', ...float32('batch', 3, 'height', null) }]);
      expect(model.outputs[0]).toEqual({ name: 'pooled', ...float32('batch', 18, null, null) });
    }));
});

describe('inferShapes', () => {
  test('answers for sizes too large to run', () =>
    withModel(CNN, async (model) => {
      const shapes = await model.inferShapes({ image: [4, 3, 2001, 3000] });
      expect(shapes).toEqual({ pooled: [4, 18, 1000, 1499], vector: [4, 18] });
    }));

  test('follows shapes that the graph computes from shapes', async () => {
    const rows = op('Gather', [op('Shape', ['x']), i64(0)]);
    const doubled = op('Unsqueeze', [op('Mul', [rows, i64(2)]), i64([0])]);
    const bytes = onnxModel(
      { x: float32('rows', 6) },
      {
        reshaped: op('Reshape', ['x', op('Concat', [doubled, i64([-1])], { axis: 0 })]),
        positions: op('Range', [i64(0), rows, i64(1)]),
      },
    );
    const shapes = await withModel(bytes, (model) => model.inferShapes({ x: [5, 6] }));
    expect(shapes).toEqual({ reshaped: [10, 3], positions: [5] });
  });

  test('gives null for what only a run can tell, even after one', () =>
    withModel(RESHAPER, async (model) => {
      const expected = { reshaped: [null, null], negated: [6] };
      expect(await model.inferShapes({ x: [6], shape: [2] })).toEqual(expected);
      await model.run(toTensors({ x: counting([6]), shape: i64([2, 3]) }));
      expect(await model.inferShapes({ x: [6], shape: [2] })).toEqual(expected);
    }));

  test('does not disturb the shapes that runs use', () =>
    withModel(EXAMPLE, async (model) => {
      await expectExampleRuns(model, 2);
      expect(await model.inferShapes({ features: [9, 3], offset: [2] })).toEqual({
        scores: [9, 2],
      });
      await expectExampleRuns(model, 2);
      await expectExampleRuns(model, 9);
    }));

  test('refuses shapes that a run would refuse', () =>
    withModel(EXAMPLE, async (model) => {
      const infer = (shapes) => () => model.inferShapes({ offset: [2], ...shapes });
      await expectFailure(infer({}), 'INVALID_INPUT', 'features');
      await expectFailure(infer({ features: [1, 4] }), 'INVALID_INPUT', 'features', '[1, 4]');
      await expectFailure(infer({ features: [1, 3], extra: [1] }), 'INVALID_INPUT', 'extra');
      for (const features of [[-1, 3], [1.5, 3], 'wide'])
        await expectFailure(infer({ features }), 'INVALID_ARGUMENT');
      await expectExampleRuns(model);
    }));
});

describe('one loaded model', () => {
  async function expectCnnRuns(model, batch, height, width) {
    const feeds = { image: random.floats([batch, 3, height, width]) };
    expectClose(await model.run(toTensors(feeds)), await runOnnxRuntime(CNN, feeds), SUMMED);
  }

  test('runs shapes that grow, shrink and return', () =>
    withModel(CNN, async (model) => {
      for (const size of [
        [1, 8, 8],
        [3, 33, 20],
        [1, 3, 3],
        [3, 20, 33],
        [1, 8, 8],
        [2, 64, 5],
      ]) {
        await expectCnnRuns(model, ...size);
      }
    }));

  test('runs an empty batch between others', () =>
    withModel(EXAMPLE, async (model) => {
      for (const batch of [0, 4, 0, 1]) await expectExampleRuns(model, batch);
    }));

  test('follows values that change a shape while the input shapes stay', () =>
    withModel(RESHAPER, async (model) => {
      for (const shape of [
        [2, 3],
        [6, 1],
        [2, 3],
      ]) {
        const { reshaped } = await model.run(toTensors({ x: counting([6]), shape: i64(shape) }));
        expectClose({ reshaped }, { reshaped: counting(shape) });
      }
    }));

  test('recovers from shapes that fail halfway through the graph', async () => {
    const bytes = onnxModel(
      { a: float32(null), b: float32(null) },
      { y: add(op('Softmax', ['a']), 'b') },
    );
    await withModel(bytes, async (model) => {
      const run = (a, b) => model.run(toTensors({ a: f32(Array(a).fill(0)), b: counting([b]) }));
      const expected = { y: f32([1.5, 2.5]) };
      expectClose(await run(2, 2), expected);
      // Twice, since a failed binding must not be remembered as a good one.
      await expectFailure(() => run(400, 3), 'SHAPE_MISMATCH');
      await expectFailure(() => run(400, 3), 'SHAPE_MISMATCH');
      expectClose(await run(2, 2), expected);
      expectClose(await run(4, 1), { y: f32([1.25, 1.25, 1.25, 1.25]) });
    });
  });
});
