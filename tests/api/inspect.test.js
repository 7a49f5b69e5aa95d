import { readFileSync } from 'node:fs';

import { inspectModel } from 'lanewise';

import { ensureModel } from '../../scripts/models/files.ts';
import { bool, f32 } from '../support/arrays.js';
import { EXAMPLE } from '../support/example.js';
import { node, op } from '../support/graph.js';
import { expectFailure } from '../support/lanewise.js';
import { decodeOnnx, encodeOnnx } from '../support/onnx-model.js';
import { nestedModel, subgraph } from '../support/onnx-nested.js';
import { COUNTER } from '../support/stateful-model.js';
import { encodeTflite } from '../support/tflite-model.js';

const countsOf = ({ operators }) =>
  Object.fromEntries(operators.map(({ name, count }) => [name, count]));

test('it counts the operators that another parser finds, the commonest first', async () => {
  const bytes = readFileSync(await ensureModel('ocr-direction'));
  const expected = {};
  for (const { opType } of decodeOnnx(bytes).graph.node)
    expected[opType] = (expected[opType] ?? 0) + 1;

  const contents = await inspectModel(bytes);
  expect(contents).toMatchObject({ format: 'onnx', bytes: bytes.length });
  expect(countsOf(contents)).toEqual(expected);
  expect(Object.values(countsOf(contents))).toEqual(Object.values(expected).sort((a, b) => b - a));
});

test('it looks into the branches of a model that would be refused', async () => {
  const branch = (type) => subgraph({}, { z: op('Relu', [op(type, ['x'])]) });
  const choice = op('If', ['flag'], { then_branch: branch('my.Blur'), else_branch: branch('Abs') });
  const inputs = { x: { dtype: 'float32', shape: ['n', null, 3] }, flag: bool(1) };
  const contents = await inspectModel(nestedModel(inputs, { y: choice }));

  expect(countsOf(contents)).toEqual({ Relu: 2, If: 1, Abs: 1, 'my.Blur': 1 });
  expect(contents.operators.filter(({ supported }) => !supported)).toMatchObject([
    { name: 'my.Blur' },
  ]);
  expect(contents.inputs).toEqual([
    { name: 'x', dtype: 'float32', shape: ['n', null, 3] },
    { name: 'flag', dtype: 'bool', shape: [] },
  ]);
  expect(contents.outputs).toEqual([{ name: 'y', dtype: null, shape: null }]);
});

test('a weight that an old exporter lists among the inputs is not one', async () => {
  const [x, weight] = [f32([1]), f32([2])];
  const nodes = [node('Add', ['x', 'weight'], ['y'])];
  const bytes = encodeOnnx({ inputs: { x, weight }, constants: { weight }, nodes, outputs: ['y'] });
  expect((await inspectModel(bytes)).inputs).toMatchObject([{ name: 'x' }]);
});

test('in TFLite it counts over all subgraphs, and gives the names of the signature', async () => {
  const contents = await inspectModel(COUNTER);
  expect(contents).toMatchObject({
    format: 'tflite',
    inputs: [{ name: 'index', dtype: 'int32', shape: [1] }],
    outputs: [{ name: 'y', dtype: 'float32', shape: [1] }],
  });
  expect(countsOf(contents)).toEqual({
    VAR_HANDLE: 2,
    ASSIGN_VARIABLE: 2,
    CALL_ONCE: 1,
    READ_VARIABLE: 1,
    ADD: 1,
    GATHER: 1,
  });
});

test('a type that no tensor has is null', async () => {
  const inputs = { table: { dtype: 'resource', shape: [null] } };
  const nodes = [node('FlexLookup', ['table'], ['y'], { dtype: 'int32' })];
  expect(
    await inspectModel(encodeTflite({ inputs, constants: {}, nodes, outputs: ['y'] })),
  ).toMatchObject({
    inputs: [{ name: 'table', dtype: null, shape: [null] }],
    operators: [{ name: 'FlexLookup', count: 1, supported: false }],
  });
});

test('a file that is no model is an error', async () => {
  await expectFailure(() => inspectModel(Buffer.from('<html>')), 'INVALID_MODEL', 'HTML');
  await expectFailure(() => inspectModel(EXAMPLE.slice(0, 40)), 'INVALID_MODEL');
  await expectFailure(() => inspectModel(7), 'INVALID_ARGUMENT');
});
