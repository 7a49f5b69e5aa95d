// The ways in which real exporters lay out a file.

import { array, counting, f32, i64, NUMERIC } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { float32, node, op } from '../support/graph.js';
import { expectFailure, runLanewise, withModel } from '../support/lanewise.js';
import { decodeOnnx, encodeOnnx, onnxModel } from '../support/onnx-model.js';
import { nestedModel, rawAttribute } from '../support/onnx-nested.js';
import { seededRandom } from '../support/random.js';

const { typed } = seededRandom(11);

const x = f32([1, -2, 3]);
const negatedRelu = {
  inputs: { x },
  nodes: [node('Relu', ['x'], ['r']), node('Neg', ['r'], ['y'])],
  outputs: ['y'],
};
const negatedReluResult = { y: f32([-1, 0, -3]) };

const expectRun = async (bytes, feeds, expected) =>
  expectClose(await runLanewise(bytes, feeds), expected, EXACT);
const inputsOf = (bytes) => withModel(bytes, (model) => model.inputs);

describe.each([
  ['raw bytes', false],
  ['a typed field', true],
])('an initialiser stored in %s', (_, typedField) => {
  const CONSTANTS = [
    ...[...NUMERIC, 'bool'].map((dtype) => typed(dtype, [2, 5])),
    i64([-(2n ** 63n), 2n ** 63n - 1n]),
    array('uint64', [2n ** 64n - 1n]),
    array('uint32', [2 ** 32 - 1]),
    array('complex64', [1, 2, 3, 4], [2]),
    array('complex128', [1, 2, 3, 4], [2]),
    f32(2.5),
    f32([], [0, 3]),
  ];

  test.each(CONSTANTS)('as $dtype $shape', async (value) => {
    const bytes = onnxModel({}, { y: op('Identity', [{ ...value, typedField }]) });
    await expectRun(bytes, {}, { y: value });
  });
});

test('weights may start at any offset in the file', async () => {
  for (const name of ['w', 'wx', 'wxy', 'wxyz']) {
    const graph = { inputs: { x }, constants: { [name]: counting([3, 2]) }, outputs: ['y'] };
    const bytes = encodeOnnx({ ...graph, nodes: [node('MatMul', ['x', name], ['y'])] });
    await expectRun(bytes, { x }, { y: f32([10, 12]) });
  }
});

test('initialisers that are also listed as inputs need no feed', async () => {
  const w = f32([10, 20, 30]);
  const graph = {
    inputs: { w, x },
    constants: { w },
    nodes: [node('Add', ['x', 'w'], ['y'])],
    outputs: ['y'],
  };
  const bytes = encodeOnnx(graph, { irVersion: 3, opset: 8 });
  expect(await inputsOf(bytes)).toEqual([{ name: 'x', ...float32(3) }]);
  await expectRun(bytes, { x }, { y: f32([11, 18, 33]) });
});

test('nodes may come in any order', async () => {
  const nodes = [
    node('Add', ['a', 'b'], ['y']),
    node('Neg', ['a'], ['b']),
    node('Abs', ['x'], ['a']),
  ];
  await expectRun(
    encodeOnnx({ inputs: { x }, nodes, outputs: ['y', 'b'] }),
    { x },
    { y: f32([0, 0, 0]), b: f32([-1, -2, -3]) },
  );
});

test('a chain of thousands of nodes, listed last first, needs no deep stack', async () => {
  const length = 20_000;
  const nodes = Array.from({ length }, (_, index) => node('Neg', [`v${index}`], [`v${index + 1}`]));
  const bytes = encodeOnnx({ inputs: { v0: x }, nodes: nodes.reverse(), outputs: [`v${length}`] });
  await expectRun(bytes, { v0: x }, { [`v${length}`]: x });
});

test('an empty name leaves out an optional input or output', async () => {
  const nodes = [
    node('Clip', ['x', '', 'max'], ['clipped']),
    node('Clip', ['clipped', '', ''], ['same']),
    node('Dropout', ['same', '', ''], ['kept', '']),
    node('MaxPool', ['kept'], ['y', ''], { kernel_shape: [1] }),
  ];
  const feeds = { x: f32([1, -2, 3], [1, 1, 3]) };
  const bytes = encodeOnnx({ inputs: feeds, constants: { max: f32(2) }, nodes, outputs: ['y'] });
  await expectRun(bytes, feeds, { y: f32([1, -2, 2], [1, 1, 3]) });
});

test('Dropout may be told by a constant that it is not training', async () => {
  const bytes = onnxModel({ x }, { y: op('Dropout', ['x', f32(0.5), array('bool', 0)]) });
  await expectRun(bytes, { x }, { y: x });
});

test('stale shape annotations are ignored', async () => {
  const graph = { ...negatedRelu, inputs: { x: float32('length') } };
  const bytes = encodeOnnx(graph, {
    annotations: { r: float32(7, 7), y: float32(1), gone: float32(2) },
  });
  await expectRun(bytes, { x }, negatedReluResult);
});

test('one dimension name may stand for lengths that differ', async () => {
  const inputs = { a: float32('?', '?'), b: float32('?') };
  const feeds = { a: counting([2, 3]), b: f32([10]) };
  const outputs = {
    sum: op('Add', ['a', 'b']),
    shape: op('Shape', ['a']),
    flat: op('Reshape', ['a', i64([0, -1, 1])]),
  };
  const expected = {
    sum: f32([11, 12, 13, 14, 15, 16], [2, 3]),
    shape: i64([2, 3]),
    flat: counting([2, 3, 1]),
  };
  await expectRun(onnxModel(inputs, outputs), feeds, expected);
});

test.each([null, -1, ''])('a dimension written as %p takes any length', async (length) => {
  const bytes = encodeOnnx({ ...negatedRelu, inputs: { x: float32(length) } });
  expect(await inputsOf(bytes)).toEqual([{ name: 'x', ...float32(null) }]);
  await expectRun(bytes, { x }, negatedReluResult);
});

test('the default domain may be spelled ai.onnx', async () => {
  const nodes = [node('ai.onnx.Neg', ['x'], ['y'])];
  await expectRun(
    encodeOnnx({ inputs: { x }, nodes, outputs: ['y'] }),
    { x },
    { y: f32([-1, 2, -3]) },
  );
});

test('names may hold any character', async () => {
  const feeds = { 'input.1:0/größe': x, constructor: x };
  const bytes = onnxModel(feeds, { '出力 0': op('Add', Object.keys(feeds)) });
  await expectRun(bytes, feeds, { '出力 0': f32([2, -4, 6]) });
});

test('fields from a later version of the format are skipped', async () => {
  // Field 1000 of ModelProto, as a varint and as two bytes of payload.
  const unknownFields = [0xc0, 0x3e, 7, 0xc2, 0x3e, 2, 0xff, 0xff];
  await expectRun(
    Uint8Array.of(...encodeOnnx(negatedRelu), ...unknownFields),
    { x },
    negatedReluResult,
  );
});

test('an output that is listed twice is one result', async () => {
  const bytes = encodeOnnx({ ...negatedRelu, outputs: ['y', 'y'] });
  await expectRun(bytes, { x }, negatedReluResult);
});

describe('a sparse tensor', () => {
  const proto = (value) => decodeOnnx(onnxModel({}, { w: value })).graph.initializer[0];
  const sparse = (indices) => ({
    values: proto(f32([5, 7])),
    indices: proto(indices),
    dims: [2n, 3n],
  });
  const asInitializer = (indices) =>
    nestedModel(
      {},
      { y: op('Identity', ['w']) },
      { edit: (graph) => graph.sparseInitializer.push(sparse(indices)) },
    );
  const dense = { y: f32([0, 5, 0, 0, 0, 7], [2, 3]) };

  test.each([i64([1, 5]), i64([0, 1, 1, 2], [2, 2])])('with indices of $shape', async (indices) => {
    await expectRun(asInitializer(indices), {}, dense);
    const sparse_value = rawAttribute('SPARSE_TENSOR', { sparseTensor: sparse(indices) });
    await expectRun(nestedModel({}, { y: op('Constant', [], { sparse_value }) }), {}, dense);
  });

  test.each([i64([1, 6]), i64([-1, 2]), i64([0, 3, 1, 2], [2, 2]), i64([1])])(
    'is refused with indices $data',
    (indices) => expectFailure(() => inputsOf(asInitializer(indices)), 'INVALID_MODEL', '"w"'),
  );
});

test.each([
  ['int4', [0x8f, 0x07], [-1, -8, 7]],
  ['uint2', [0b11_00_10], [2, 0, 3]],
  ['float4e2m1', [0xf1, 0x02], [0.5, -6, 1]],
  ['float8e4m3fn', [0x38, 0xc0, 0x7e], [1, -2, 448]],
])('an initialiser of %s is unpacked', async (dtype, packed, values) => {
  for (const typedField of [false, true]) {
    const stored = { dtype, shape: [3], data: Uint8Array.from(packed), typedField };
    await expectRun(onnxModel({}, { y: op('Cast', [stored], { to: 1 }) }), {}, { y: f32(values) });
  }
});
