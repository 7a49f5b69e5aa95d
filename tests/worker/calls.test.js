import { createBatcher, loadModel, tensor } from 'lanewise';

import { counting, f32, STORAGE } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import {
  EXAMPLE,
  exampleTensors,
  expectExampleResults,
  expectExampleRuns,
} from '../support/example.js';
import { buildGraph, op } from '../support/graph.js';
import { expectFailure, toTensors } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { nestedModel } from '../support/onnx-nested.js';
import { encodeTflite } from '../support/tflite-model.js';
import { IN_WORKER } from './support.js';

let example;
beforeAll(async () => (example = await loadModel(EXAMPLE, IN_WORKER)));
afterAll(() => example.dispose());

test('a model describes itself as it does on this thread', async () => {
  await using local = await loadModel(EXAMPLE);
  expect({ ...example }).toEqual({ ...local });
  expect(Object.isFrozen(example.inputs)).toBe(true);
});

test('overlapping runs each get their own result', () =>
  Promise.all([3, 1, 40, 0, 7].map((batch) => expectExampleRuns(example, batch))));

test('inferShapes and profile work', async () => {
  expect(await example.inferShapes({ features: [7, 3], offset: [2] })).toEqual({ scores: [7, 2] });
  expect(await example.profile(exampleTensors(5))).toContainEqual(
    expect.objectContaining({ operator: 'MatMul', shape: [5, 2], flops: 2 * 5 * 3 * 2 }),
  );
});

test('feeds are read as they were at the call, and never detached', async () => {
  const feeds = exampleTensors();
  const { data } = feeds.features;
  const running = example.run(feeds);
  expect([...data]).toEqual([1, 2, 3, 4, 5, 6]);
  data.fill(0);
  feeds.offset.dispose();
  expectExampleResults(await running);
});

test.each([
  ...Object.keys(STORAGE)
    .filter((dtype) => dtype !== 'string')
    .map((dtype) => [dtype, [1, 0, 1, 1]]),
  ['string', ['', 'zwölf', '🙂']],
])('%s goes there and back', async (dtype, values) => {
  const x = tensor(values, { dtype });
  const bytes = onnxModel({ x: { dtype, shape: x.shape } }, { y: op('Identity', ['x']) });
  await using model = await loadModel(bytes, IN_WORKER);
  const { y } = await model.run({ x });
  expect(y.equals(x)).toBe(true);
  expect(y.data).toEqual(x.data);
});

test('a quantised result keeps its quantization', async () => {
  const y = { dtype: 'int8', shape: [2], quantization: { scale: [0.5], zeroPoint: [3] } };
  const graph = buildGraph({ x: f32([1, -2]) }, { y: op('QUANTIZE', ['x']) });
  await using model = await loadModel(encodeTflite(graph, { annotations: { y } }), IN_WORKER);
  const results = await model.run({ x: tensor([1, -2]) });
  expect(results.y.quantization).toEqual({ scale: 0.5, zeroPoint: 3 });
  expect(results.y.toArray()).toEqual([5, -1]);
});

test('sequences, absent optionals and maps cross', async () => {
  const x = counting([1, 2]);
  const inputs = { x, list: { ...x, sequence: true }, maybe: { ...x, optional: true } };
  const outputs = {
    longer: op('SequenceInsert', ['list', 'x']),
    same: op('Identity', ['maybe']),
    maps: op('ai.onnx.ml.ZipMap', ['x'], { classlabels_int64s: [7, 9] }),
  };
  const annotations = { longer: inputs.list, same: inputs.maybe };
  await using model = await loadModel(nestedModel(inputs, outputs, { annotations }), IN_WORKER);
  const { longer, same, maps } = await model.run({ ...toTensors({ x }), list: [tensor([[8, 9]])] });
  expect(longer.map((item) => item.toArray())).toEqual([[[8, 9]], [[1, 2]]]);
  expect(same).toBeNull();
  expect(maps.map(Object.fromEntries)).toEqual([{ 7: 1, 9: 2 }]);
});

test('any name may be that of a value', async () => {
  const feeds = { tensorOf: f32([1]) };
  const bytes = onnxModel(feeds, { elements: op('Neg', ['tensorOf']) });
  await using model = await loadModel(bytes, IN_WORKER);
  expectClose(await model.run(toTensors(feeds)), { elements: f32([-1]) }, EXACT);
});

describe('an error keeps its class, code and message', () => {
  const changed = (change) => {
    const value = tensor([1, 2]);
    change(value);
    return value;
  };
  const detach = ({ data }) => structuredClone(data, { transfer: [data.buffer] });

  test.each([
    ['a wrong shape', () => tensor([1, 2, 3]), 'INVALID_INPUT', /offset.*\[2\].*\[3\]/],
    ['no tensor', () => () => 1, 'INVALID_INPUT', /offset.*expected a tensor/],
    ['a disposed tensor', () => changed((value) => value.dispose()), 'DISPOSED', /offset/],
    ['detached data', () => changed(detach), 'INVALID_ARGUMENT', /transferred/],
  ])('for %s', async (_, offset, code, mention) => {
    for (const runner of [example, createBatcher(example)]) {
      const run = () => runner.run({ ...exampleTensors(), offset: offset() });
      await expectFailure(run, code, mention);
    }
    await expectExampleRuns(example);
  });

  test.each([
    [Uint8Array.of(1, 2, 3), 'INVALID_MODEL'],
    ['missing.onnx', 'LOAD_FAILED'],
    [42, 'INVALID_ARGUMENT'],
  ])('for the source %p', (source, code) =>
    expectFailure(() => loadModel(source, IN_WORKER), code),
  );
});

test('dispose waits for the runs under way, and refuses later ones', async () => {
  const model = await loadModel(EXAMPLE, IN_WORKER);
  const [results] = await Promise.all([model.run(exampleTensors()), model.dispose()]);
  expectExampleResults(results);
  await expectFailure(() => model.run(exampleTensors()), 'DISPOSED');
});
