// Whole graphs, laid out as the converters write them.

import { array, f32, i32, mapValues } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { buildGraph, op } from '../support/graph.js';
import { expectFailure, runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { runLitert } from '../support/litert.js';
import { seededRandom } from '../support/random.js';
import { encodeTflite } from '../support/tflite-model.js';
import { allDynamic, computedShapes } from '../support/tflite-operator.js';

const { floats, typed } = seededRandom(6);

const SAME = { padding: 'SAME', strideH: 1, strideW: 1 };
const float32 = (...shape) => ({ dtype: 'float32', shape });

async function convert(feeds, outputs, options) {
  const graph = buildGraph(feeds, outputs);
  return encodeTflite(graph, { annotations: await computedShapes(graph, feeds), ...options });
}

async function expectLikeLitert(bytes, feeds) {
  const expected = await runLitert(bytes, feeds, { referenceKernels: true });
  for (const optimize of [true, false])
    expectClose(await runLanewise(bytes, feeds, { optimize }), expected, SUMMED);
}

const interfaceOf = (bytes) => withModel(bytes, ({ inputs, outputs }) => ({ inputs, outputs }));

describe('names', () => {
  const feeds = { 'serving_default_b:0': f32([1, 2]), 'serving_default_a:0': f32([10], [1]) };
  const [b, a] = Object.keys(feeds);
  const outputs = { 'call:1': op('SUB', [a, b]), 'call:0': op('NEG', [a]) };

  test('come from the tensors where there is no signature', async () => {
    const bytes = await convert(feeds, outputs);
    expect(await interfaceOf(bytes)).toEqual({
      inputs: [
        { name: b, ...float32(2) },
        { name: a, ...float32(1) },
      ],
      outputs: [
        { name: 'call:1', ...float32(2) },
        { name: 'call:0', ...float32(1) },
      ],
    });
    await expectLikeLitert(bytes, feeds);
  });

  test('come from the signature, whose order may differ from the graph', async () => {
    const signature = { inputs: { a, b }, outputs: { negated: 'call:0', difference: 'call:1' } };
    const bytes = await convert(feeds, outputs, { signature });
    await expectLikeLitert(bytes, { a: feeds[a], b: feeds[b] });
    await expectFailure(() => runLanewise(bytes, feeds), 'INVALID_INPUT');
  });
});

describe('operator codes', () => {
  const feeds = { x: floats([2, 5]) };
  const sum = op('ADD', [op('TANH', ['x']), op('HARD_SWISH', ['x'])]);

  test('are read from the one-byte field of old files', async () => {
    await expectLikeLitert(await convert(feeds, { y: sum }, { oldCodes: true }), feeds);
  });

  test('above 127 are read from the wide field', async () => {
    await expectLikeLitert(await convert(feeds, { y: op('GELU', [sum]) }), feeds);
  });
});

test('dynamic dimensions take any length, through shapes computed in the graph', async () => {
  const features = op('CONV_2D', ['image', floats([6, 3, 3, 3]), floats([6])], SAME);
  const shape = op('SHAPE', [features], { dtype: 'int32' });
  const batch = op('STRIDED_SLICE', [shape, i32([0]), i32([1]), i32([1])], { shrinkAxisMask: 1 });
  const target = op('PACK', [batch, i32(-1), i32(6)], { valuesCount: 3 });
  const graph = buildGraph(
    { image: floats([1, 1, 1, 3]) },
    { y: op('RESHAPE', [features, target], { omitOptions: true }) },
  );
  const annotations = mapValues(await computedShapes(graph, graph.inputs), (value) =>
    value.dtype === 'float32' ? allDynamic(value) : value,
  );
  const bytes = encodeTflite(
    { ...graph, inputs: { image: float32(null, null, null, 3) } },
    { annotations },
  );

  await withModel(bytes, async (model) => {
    expect(model.inputs).toEqual([{ name: 'image', ...float32(null, null, null, 3) }]);
    for (const shape of [
      [2, 5, 4, 3],
      [1, 1, 1, 3],
      [3, 9, 2, 3],
    ]) {
      const feeds = { image: floats(shape) };
      expectClose(await model.run(toTensors(feeds)), await runLitert(bytes, feeds), SUMMED);
    }
  });
});

describe('a residual block with float16 weights', () => {
  const weights = (...shape) => op('DEQUANTIZE', [typed('float16', shape)], { dtype: 'float32' });
  const pointwise = (x, from, to, activation) =>
    op('CONV_2D', [x, weights(to, 1, 1, from), weights(to)], { ...SAME, activation });
  const expanded = op('HARD_SWISH', [pointwise('x', 6, 22)]);
  const filtered = op('DEPTHWISE_CONV_2D', [expanded, weights(1, 3, 3, 22), weights(22)], {
    ...SAME,
    depthMultiplier: 1,
    activation: 'RELU6',
  });
  const feeds = { x: floats([1, 7, 9, 6]) };
  const outputs = { y: op('ADD', [pointwise(filtered, 22, 6), 'x'], { activation: 'RELU' }) };

  test("gives LiteRT's result", async () => {
    await expectLikeLitert(await convert(feeds, outputs), feeds);
  });

  test('runs as three convolutions and nothing else', async () => {
    const steps = await withModel(await convert(feeds, outputs), (model) =>
      model.profile(toTensors(feeds)),
    );
    expect(steps.map(({ operator }) => operator)).toEqual(['Conv', 'Conv', 'Conv']);
  });
});

test('a fused activation applies before a residual add', async () => {
  const feeds = { x: floats([1, 3, 3, 5]) };
  const conv = op('CONV_2D', ['x', floats([5, 1, 1, 5]), floats([5])], {
    ...SAME,
    activation: 'RELU',
  });
  await expectLikeLitert(await convert(feeds, { y: op('ADD', [conv, 'x']) }), feeds);
});

test('quantisation ranges on float tensors are only notes', async () => {
  const feeds = { x: { ...floats([4]), quantization: { min: [0], max: [0.5] } } };
  await expectLikeLitert(await convert(feeds, { y: op('NEG', ['x']) }), feeds);
});

describe('is refused', () => {
  const quantised = (value) => ({ ...value, quantization: { scale: [0.5], zeroPoint: [3n] } });
  const expectRefusal = (graph, options, ...mentions) =>
    expectFailure(
      () => withModel(encodeTflite(graph, options), () => {}),
      'UNSUPPORTED',
      ...mentions,
    );

  test.each(['int8', 'uint8'])('arithmetic on quantised %s', async (dtype) => {
    const x = quantised(array(dtype, [1, 2]));
    const graph = buildGraph({ x }, { y: op('ADD', ['x', 'x']) });
    await expectRefusal(graph, { annotations: { y: x } }, /quanti[sz]ed/i);
  });

  test('float activations with quantised weights', async () => {
    const y = op('FULLY_CONNECTED', ['x', quantised(typed('int8', [3, 4])), null]);
    await expectRefusal(
      buildGraph({ x: float32(1, 4) }, { y }),
      { annotations: { y: float32(1, 3) } },
      /quanti[sz]ed/i,
    );
  });

  test('a model with missing operators, with the list of them', async () => {
    const y = op('SecondCustom', [op('LSH_PROJECTION', [op('FirstCustom', ['x']), 'x'])]);
    await expectRefusal(
      buildGraph({ x: float32(1, 4) }, { y }),
      {},
      'FirstCustom',
      'LSH_PROJECTION',
      'SecondCustom',
    );
  });
});
