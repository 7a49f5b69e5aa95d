// Whole graphs, laid out as the converters write them.

import { dequantize, quantize, runtimeInfo, tensor } from 'lanewise';

import { array, f32, i32, mapValues } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { buildGraph, float32, op } from '../support/graph.js';
import {
  expectFailure,
  operatorsOf,
  runLanewise,
  toTensors,
  withModel,
} from '../support/lanewise.js';
import { runLitert } from '../support/litert.js';
import { seededRandom } from '../support/random.js';
import { encodeTflite } from '../support/tflite-model.js';
import { allDynamic, computedShapes, expectSteps } from '../support/tflite-operator.js';

const { floats, typed } = seededRandom(6);

const SAME = { padding: 'SAME', strideH: 1, strideW: 1 };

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
    const bytes = await convert(feeds, outputs, { signatures: { serving_default: signature } });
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
    const operators = await operatorsOf(await convert(feeds, outputs), feeds);
    expect(operators).toEqual(['Conv', 'Conv', 'Conv']);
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

test('each signature has its own subgraph and names', async () => {
  const inputs = { x: float32(3) };
  const graphOf = (type) => buildGraph(inputs, { y: op(type, ['x'], { results: [float32(3)] }) });
  const bytes = encodeTflite(graphOf('NEG'), {
    subgraphs: [graphOf('EXP')],
    signatures: {
      negate: { inputs: { value: 'x' }, outputs: { negated: 'y' } },
      raise: { subgraph: 1, inputs: { exponent: 'x' }, outputs: { power: 'y' } },
    },
  });
  await expectSteps(bytes, [
    { signature: 'raise', feeds: { exponent: floats([3]) } },
    { feeds: { value: floats([3]) } },
  ]);
});

describe('weights', () => {
  const feeds = { x: floats([2, 4]) };
  const outputs = { y: op('FULLY_CONNECTED', ['x', floats([3, 4]), floats([3])]) };

  test('may follow the flatbuffer', async () => {
    const bytes = await convert(feeds, outputs, { trailingBuffers: true });
    await expectLikeLitert(bytes, feeds);
    await expectFailure(() => interfaceOf(bytes.subarray(0, -1)), 'INVALID_MODEL', 'cut short');
  });

  test('may be followed by a zip archive, as metadata is', async () => {
    const emptyArchive = Buffer.from('PK\x05\x06'.padEnd(22, '\0'), 'latin1');
    const bytes = Buffer.concat([await convert(feeds, outputs), emptyArchive]);
    await expectLikeLitert(new Uint8Array(bytes), feeds);
  });

  test('are not in the heap twice while a model loads', async () => {
    const shape = [1024, 1024];
    const table = (fill) => ({ ...float32(...shape), data: new Float32Array(2 ** 20).fill(fill) });
    const rows = [1, 2, 3, 4, 5, 6, 7, 8].map((fill) => op('GATHER', [table(fill), 'id']));
    const bytes = encodeTflite(buildGraph({ id: i32(0) }, { y: op('ADD_N', rows) }));
    const before = runtimeInfo().heapBytes;
    await interfaceOf(bytes);
    expect(runtimeInfo().heapBytes - before).toBeLessThan(1.3 * bytes.length);
  });
});

describe('a quantised boundary', () => {
  const stated = (scale, zeroPoint) => ({
    dtype: 'int8',
    shape: [3],
    quantization: { scale: [scale], zeroPoint: [zeroPoint] },
  });
  const y = op('ADD', ['x', 'x'], { results: [stated(0.25, -8)] });
  const bytes = encodeTflite(buildGraph({ x: stated(0.5, 3) }, { y }));
  const reals = () => tensor([-1, 0.5, 4]);

  test('shows its parameters, and results carry them', () =>
    withModel(bytes, async (model) => {
      const [{ dtype, quantization }] = model.inputs;
      expect(quantization).toEqual({ scale: 0.5, zeroPoint: 3 });
      expect(model.outputs[0].quantization).toEqual({ scale: 0.25, zeroPoint: -8 });
      const results = await model.run({ x: quantize(reals(), quantization, dtype) });
      expect(dequantize(results.y).toArray()).toEqual([-2, 1, 8]);
    }));

  test('sends floats to quantize', () =>
    withModel(bytes, (model) =>
      expectFailure(() => model.run({ x: reals() }), 'INVALID_INPUT', 'quantize'),
    ));
});

describe('is refused', () => {
  const x = float32(2, 4);
  const expectRefusal = (graph, code, ...mentions) =>
    expectFailure(() => interfaceOf(encodeTflite(graph)), code, ...mentions);

  test('a model with missing operators, with the list of them', () => {
    const y = op('SecondCustom', [op('LSH_PROJECTION', [op('FirstCustom', ['x']), 'x'])]);
    const names = ['FirstCustom', 'LSH_PROJECTION', 'SecondCustom'];
    return expectRefusal(buildGraph({ x }, { y }), 'UNSUPPORTED', ...names);
  });

  test.each([
    ['FlexErf', 'SELECT_TF_OPS'],
    ['edgetpu-custom-op', 'edgetpu_compiler'],
  ])('%s, with what to convert differently', (type, advice) =>
    expectRefusal(buildGraph({ x }, { y: op(type, ['x']) }), 'UNSUPPORTED', type, advice),
  );

  test.each([
    ['TRANSPOSE', ['x', 'fed'], 'a permutation that is not constant'],
    ['SPLIT', ['fed', 'x'], 'an axis that is not constant'],
    ['SPLIT_V', ['x', i32([2]), 'fed'], 'an axis that is not constant'],
    ['ARG_MAX', ['x', 'fed'], 'an axis that is not constant'],
    ['NON_MAX_SUPPRESSION_V5', ['x', 'x', 'fed', 'x', 'x', f32(0.5)], 'soft suppression'],
  ])('%s in a form that has no lowering', (type, operands, reason) => {
    const graph = buildGraph({ x, fed: i32([0]) }, { y: op(type, operands) });
    return expectRefusal(graph, 'UNSUPPORTED', type, reason);
  });

  test('a run whose fed axes name one twice', () => {
    const feeds = { x: floats([2, 4]), axes: i32([1, -1]) };
    const bytes = encodeTflite(buildGraph(feeds, { y: op('SUM', ['x', 'axes']) }));
    return expectFailure(() => runLanewise(bytes, feeds), 'INVALID_ARGUMENT', /twice|repeat/);
  });

  test('a subgraph that calls itself', () => {
    const y = op('STABLEHLO_COMPOSITE', ['x'], { subgraph: 0 });
    return expectRefusal(buildGraph({ x }, { y }), 'LIMIT_EXCEEDED', 'nest');
  });

  test('an operator without outputs that needs one', () => {
    const graph = buildGraph({ x }, { y: op('NEG', ['x']) });
    graph.nodes.push({ type: 'SPLIT', inputs: ['axis', 'x'], outputs: [], attributes: {} });
    return expectRefusal({ ...graph, constants: { axis: i32(0) } }, 'INVALID_MODEL', 'output 0');
  });

  const level = { isCompressed: true, segmentsType: 1, segments: { values: [0, 1] } };
  const levels = [{ ...level, indicesType: 1, indices: { values: [4] } }];
  test.each([
    ['a sparse index', { ...f32([1], [4]), sparsity: { traversalOrder: [0], levels } }, 'index 4'],
    ['scales', { ...array('int8', [1, 2, 3]), quantization: { scale: [1, 2] } }, '2 scales'],
  ])('a constant with %s that its shape has no room for', (_, constant, mention) =>
    expectRefusal(buildGraph({ x }, { y: op('ADD', ['x', constant]) }), 'INVALID_MODEL', mention),
  );
});
