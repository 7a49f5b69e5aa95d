import { runtimeInfo } from 'lanewise';

import { array, counting, f32, i32, i64 } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { op, node, opWithOutputs } from '../support/graph.js';
import { operatorsOf, runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { add, div, matmul, mul, relu, transpose } from '../support/layers.js';
import { encodeOnnx, onnxModel } from '../support/onnx-model.js';
import { testGraph } from '../support/passes.js';
import { seededRandom } from '../support/random.js';

const { floats } = seededRandom(1);

const feeds = { x: floats([3, 8]) };
const copyOf = (value) => ({ ...value, data: value.data.slice() });

describe('constant folding', () => {
  const weights = op('Softmax', [
    transpose(mul(floats([5, 8]), op('Constant', [], { value: f32(2) }))),
  ]);
  testGraph(
    'computes weights at load',
    feeds,
    { y: matmul('x', weights) },
    { steps: ['MatMul'], transposes: 0 },
  );

  const [top, bottom] = opWithOutputs(2, 'Split', [floats([16, 4])], { num_outputs: 2 });
  testGraph(
    'folds every output of a node',
    feeds,
    { y: matmul('x', top), bottom },
    { steps: ['MatMul'] },
  );

  const width = op('Gather', [op('Shape', ['x']), i64([1])]);
  const ones = op('ConstantOfShape', [op('Concat', [width, i64([2])], { axis: 0 })], {
    value: f32([1]),
  });
  testGraph(
    'folds a fixed dimension of a dynamic shape',
    feeds,
    { y: matmul('x', ones) },
    { steps: ['MatMul'] },
  );

  test('does not fold a dimension that can change', async () => {
    const bytes = onnxModel(
      { x: { dtype: 'float32', shape: ['rows', 8] } },
      { size: op('Size', ['x']) },
    );
    await withModel(bytes, async (model) => {
      for (const rows of [1, 5]) {
        expectClose(await model.run(toTensors({ x: floats([rows, 8]) })), { size: i64(rows * 8) });
      }
    });
  });
});

describe('dead code', () => {
  const nodes = [
    node('Softmax', ['x'], ['unused']),
    node('ReduceSum', ['unused'], ['alsoUnused']),
    node('Neg', ['x'], ['y']),
  ];

  test('does not run', async () => {
    expect(await operatorsOf(encodeOnnx({ inputs: feeds, nodes, outputs: ['y'] }), feeds)).toEqual([
      'Pointwise',
    ]);
  });

  const [, right] = opWithOutputs(2, 'Split', ['x'], { axis: 1, num_outputs: 2 });
  testGraph('spares a node with one live output', feeds, { y: relu(right) });
  testGraph(
    'leaves an unused input in the interface',
    { ...feeds, unused: floats([2]) },
    { y: relu('x') },
  );
});

describe('deduplication', () => {
  const weights = floats([8, 8]);
  const twice = (second) => ({
    y: op('Concat', [matmul('x', weights), matmul('x', second)], { axis: 1 }),
  });
  const countPacked = async (outputs) => {
    const before = runtimeInfo().packedWeights;
    return withModel(onnxModel(feeds, outputs), () => runtimeInfo().packedWeights - before);
  };

  test('holds equal weights once, and different ones apart', async () => {
    expect(await countPacked(twice(copyOf(weights)))).toBe(1);
    expect(await countPacked(twice(floats([8, 8])))).toBe(2);
  });
  testGraph('keeps the result', feeds, twice(copyOf(weights)));
  testGraph('keeps both names of equal outputs', feeds, {
    a: matmul('x', weights),
    b: matmul('x', copyOf(weights)),
  });

  const nearMiss = copyOf(weights);
  nearMiss.data[63] += 1;
  testGraph('tells apart constants that differ in the last element', feeds, twice(nearMiss));

  testGraph('tells apart nodes that differ in an attribute', feeds, {
    rows: op('Softmax', ['x'], { axis: 0 }),
    columns: op('Softmax', ['x'], { axis: 1 }),
    gentle: op('LeakyRelu', ['x'], { alpha: 0.1 }),
    steep: op('LeakyRelu', ['x'], { alpha: 0.2 }),
  });

  test.each([[[]], [[32]]])('tells +0 from -0 in shape %j', async (shape) => {
    const x = counting([32]);
    const filled = (value, to) => f32(to.length ? Array(32).fill(value) : value, to);
    const bytes = onnxModel(
      { x },
      { positive: div('x', filled(0, shape)), negative: div('x', filled(-0, shape)) },
    );
    const expected = { positive: filled(Infinity, [32]), negative: filled(-Infinity, [32]) };
    expectClose(await runLanewise(bytes, { x }), expected);
  });

  test('tells apart equal bytes of another shape or type', async () => {
    const values = {
      wide: counting([2, 3], 'int32'),
      tall: counting([3, 2], 'int32'),
      unsigned: counting([2, 3], 'uint32'),
      scalar: i32(0),
      vector: i32([0]),
      float: f32(0),
      half: array('float16', [2]),
      brain: array('bfloat16', [2]),
    };
    const bytes = encodeOnnx({ constants: values, outputs: Object.keys(values) });
    expectClose(await runLanewise(bytes, {}), values, EXACT);
  });

  const shared = floats([8, 8]);
  testGraph('lets one constant be packed, transposed and read as it is', feeds, {
    packed: matmul('x', shared),
    transposed: op('Gemm', ['x', shared], { transB: 1 }),
    plain: add(op('ReduceSum', ['x', i64([0])]), shared),
  });
});

test('optimize: false runs the steps that the passes would fuse', async () => {
  const bytes = onnxModel(feeds, { y: relu(matmul('x', floats([8, 4]))) });
  expect(await operatorsOf(bytes, feeds)).toEqual(['MatMul']);
  expect(await operatorsOf(bytes, feeds, { optimize: false })).toEqual(['MatMul', 'Pointwise']);
});

test('a zero times an infinite weight is NaN, however many zeros there are', async () => {
  const x = floats([6, 64]);
  x.data.fill(0);
  const weights = floats([64, 24]);
  weights.data[24 * 9 + 5] = Infinity;
  const { y } = await runLanewise(onnxModel({ x }, { y: matmul('x', weights) }), { x });
  expect([...y.data]).toEqual(Array.from(y.data, (_, index) => (index % 24 === 5 ? NaN : 0)));
});
