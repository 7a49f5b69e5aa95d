import { createBatcher, loadModel } from 'lanewise';

import { array, f32, i64 } from '../support/arrays.js';
import { float32, op, opWithOutputs } from '../support/graph.js';
import { toTensors } from '../support/lanewise.js';
import { branch, nestedModel } from '../support/onnx-nested.js';
import { seededRandom } from '../support/random.js';
import { expectSoloResults, oneBatchOf } from './support.js';

const { floats, typed, pick, integer, permutation } = seededRandom(7);

// Every graph takes x, of [batch, 4, 6].
const modelOf = (y) => nestedModel({ x: float32('batch', 4, 6) }, { y });
const requestsOf = (...rows) =>
  rows.map((count, index) => ({ x: floats([count, 4, 6], [-1 - index, 1 + 2 * index]) }));

const reshape = (x, ...shape) => op('Reshape', [x, i64(shape)]);
const transpose = (x, ...perm) => op('Transpose', [x], { perm });
const slice = (x, start, end, axis, step = 1) =>
  op('Slice', [x, ...[start, end, axis, step].map((value) => i64([value]))]);

const shape = op('Shape', ['x']);
const batch = op('Gather', [shape, i64(0)]);
const rowNumbers = op('Range', [i64(0), batch, i64(1)]);
const asFloats = (x) => op('Cast', [x], { to: 1 });
const byRow = (list) => reshape(list, -1, 1, 1);

/** The lookup of current transformers exports, where `stride` should be the length of a row. */
const lookUp = (stride) =>
  op('Gather', [
    reshape('x', -1),
    op('Add', [op('Mul', [byRow(rowNumbers), i64(stride)]), i64([3, 0, 23])]),
  ]);

function quantizedProduct(x, scales) {
  const [bytes, scale, zero] = opWithOutputs(3, 'DynamicQuantizeLinear', [x]);
  const sums = op('MatMulInteger', [bytes, typed('int8', [6, 53], [-128, 127]), zero]);
  const scaled = op('Mul', [asFloats(sums), op('Mul', [scale, floats(scales, [0.01, 0.02])])]);
  return op('Add', [scaled, floats([53])]);
}

function quantizedConv() {
  const [bytes, scale, zero] = opWithOutputs(3, 'DynamicQuantizeLinear', ['x']);
  const sums = op('ConvInteger', [bytes, typed('uint8', [5, 4, 3]), zero], { pads: [1, 1] });
  return op('Mul', [asFloats(sums), reshape(scale, 1, 1)]);
}

const KEEP_ROWS_APART = {
  'a product with weights': op('Relu', [op('MatMul', ['x', floats([6, 5])])]),
  'a product with a vector': op('MatMul', ['x', floats([6])]),
  attention: op('MatMul', [op('Softmax', [op('MatMul', ['x', transpose('x', 0, 2, 1)])]), 'x']),
  'a convolution': op('Conv', ['x', floats([3, 4, 2])]),
  'a batch that moves to the last axis': op('Softmax', [transpose('x', 1, 2, 0)], { axis: 0 }),
  'rows that are folded into an axis': reshape('x', -1, 6),
  'rows that are interleaved for a while': reshape(
    op('MatMul', [reshape(transpose('x', 1, 0, 2), -1, 6), floats([6, 2])]),
    4,
    -1,
    2,
  ),
  'a reshape by shape arithmetic': op('Reshape', [
    'x',
    op('Concat', [op('Mul', [slice(shape, 0, 1, 0), i64([2])]), i64([-1])], { axis: 0 }),
  ]),
  'a token that is expanded for each row': op(
    'Concat',
    [op('Expand', [floats([1, 1, 6]), shape]), 'x'],
    { axis: 1 },
  ),
  'a slice of the whole batch': slice('x', 0, 2 ** 31 - 1, 0),
  'a flattened lookup': lookUp(24),
  'a reduction of other axes': op('ReduceMax', ['x', i64([1])], { keepdims: 0 }),
  'padding of other axes': op('Pad', ['x', i64([0, 1, 0, 0, 0, 2])]),
  'a resize of other axes': op('Resize', ['x', null, f32([1, 1, 2])]),
  'a branch on another dimension': branch(
    op('Equal', [op('Gather', [shape, i64(1)]), i64(4)]),
    op('Neg', ['x']),
    op('Softmax', ['x'], { axis: 0 }),
  ),
  'a recurrent layer': op('GRU', [transpose('x', 1, 0, 2), floats([1, 9, 6]), floats([1, 9, 3])], {
    hidden_size: 3,
  }),
  'an output that no row affects': op('Gather', [shape, i64(2)]),
  'dynamic quantisation with one scale': quantizedProduct('x', []),
  'dynamic quantisation with a scale for each column': quantizedProduct('x', [53]),
  'a dynamically quantised convolution': quantizedConv(),
};

const MIX_ROWS = {
  'a softmax over the batch': [op('Softmax', ['x'], { axis: 0 }), 'Softmax'],
  'a mean of the batch': [op('Sub', ['x', op('ReduceMean', ['x', i64([0])])]), 'Reduce'],
  'a running sum': [op('CumSum', ['x', i64(0)]), 'CumSum'],
  'a reversal': [slice('x', -1, -(2 ** 31), 0, -1), 'Slice'],
  'the first row': [op('Add', ['x', op('Gather', ['x', i64(0)])]), 'Gather'],
  'a lookup with the wrong stride': [lookUp(12), 'Gather'],
  'similarities of all rows': [
    op('MatMul', [reshape('x', -1, 24), transpose(reshape('x', -1, 24), 1, 0)]),
    'MatMul',
  ],
  'a reshape that deals elements out': [transpose(reshape('x', 24, -1), 1, 0), 'Reshape'],
  'a sum of rows in different turns': [
    op('Add', [reshape('x', -1, 6), reshape(transpose('x', 1, 0, 2), -1, 6)]),
    'Pointwise',
  ],
  'an output with interleaved rows': [reshape(transpose('x', 1, 0, 2), -1, 6), 'output "y"'],
  'the size of the batch': [op('Div', ['x', asFloats(batch)]), 'Pointwise'],
  'the number of each row': [op('Add', ['x', asFloats(byRow(rowNumbers))]), 'Pointwise'],
  'the batch twice over': [op('Tile', ['x', i64([2, 1, 1])]), 'Tile'],
  'a squeeze of whatever has length one': [op('Squeeze', ['x']), 'Squeeze'],
  'a branch on the size of the batch': [
    branch(op('Equal', [batch, i64(1)]), op('Neg', ['x']), op('Abs', ['x'])),
    'If',
  ],
  'mixing inside a branch': [
    branch(
      op('Equal', [op('Gather', [shape, i64(1)]), i64(4)]),
      op('Softmax', ['x'], { axis: 0 }),
      op('Neg', ['x']),
    ),
    'Softmax',
  ],
  'a shape that depends on values': [op('NonZero', ['x']), 'depend on the values'],
  'a dynamic scale as the output': [opWithOutputs(3, 'DynamicQuantizeLinear', ['x'])[1], '"y"'],
};

describe.each([true, false])('with optimize: %s', (optimize) => {
  test.each(Object.entries(KEEP_ROWS_APART))('%s is batched', async (_, y) => {
    await using model = await loadModel(modelOf(y), { optimize });
    for (const requests of [requestsOf(1, 1), requestsOf(2, 1, 3, 1)]) {
      expect(await expectSoloResults(model, requests)).toEqual(oneBatchOf(requests));
    }
  });

  test.each(Object.entries(MIX_ROWS))('%s is not', async (_, [y, culprit]) => {
    await using model = await loadModel(modelOf(y), { optimize });
    const stats = await expectSoloResults(model, requestsOf(1, 2, 1));
    expect(stats).toMatchObject({ batches: 3, reason: expect.stringContaining(culprit) });
  });
});

test('a graph that draws random numbers is not batched', async () => {
  await using model = await loadModel(modelOf(op('RandomUniformLike', ['x'])));
  const batcher = createBatcher(model);
  await Promise.all(requestsOf(1, 1).map((feeds) => batcher.run(toTensors(feeds))));
  expect(batcher.stats).toMatchObject({ batches: 2, reason: expect.stringContaining('random') });
});

test('named axes stand in for a proof', async () => {
  const y = op('ScatterElements', ['x', op('Cast', [op('Mul', ['x', f32(0)])], { to: 7 }), 'x'], {
    axis: 2,
    reduction: 'add',
  });
  await using model = await loadModel(modelOf(y));
  const requests = requestsOf(1, 2);
  expect((await expectSoloResults(model, requests)).reason).toMatch('Scatter');
  const named = await expectSoloResults(model, requests, { batchAxes: { x: 0, y: 0 } });
  expect(named).toEqual(oneBatchOf(requests));
});

test('named axes do not let requests share a dynamic range', async () => {
  await using model = await loadModel(modelOf(quantizedProduct(transpose('x', 1, 0, 2), [])));
  const stats = await expectSoloResults(model, requestsOf(1, 2), { batchAxes: { x: 0, y: 1 } });
  expect(stats).toMatchObject({ batches: 2, reason: expect.stringContaining('dynamically') });
});

test('requests share a batch only if they agree on an input that has no batch axis', async () => {
  const inputs = { x: float32('batch', 2), gain: float32() };
  await using model = await loadModel(nestedModel(inputs, { y: op('Div', ['x', 'gain']) }));
  const requests = [0, -0, 2, 0, 2].map((gain) => ({
    x: floats([1, 2]),
    gain: array('float32', gain),
  }));
  expect(await expectSoloResults(model, requests)).toMatchObject({ batches: 3, largestBatch: 2 });
});

// Each takes a value of rank 3 to another, along any axis, for any count of rows.
const STEPS = [
  (x) => transpose(x, ...permutation(3)),
  (x) => op('Softmax', [x], { axis: integer(0, 2) }),
  (x) => op('CumSum', [x, i64(integer(0, 2))]),
  (x) => op('Sub', [x, op('ReduceMax', [x, i64([integer(0, 2)])])]),
  (x) => slice(x, -1, -(2 ** 31), integer(0, 2), -1),
  (x) => slice(x, 0, 3, integer(0, 2)),
  (x) => op('Concat', [x, op('Neg', [x])], { axis: integer(0, 2) }),
  (x) => op('Gather', [x, i64([-1, 0])], { axis: integer(0, 2) }),
  (x) => op('MatMul', [x, transpose(x, 0, 2, 1)]),
  (x) => op('Unsqueeze', [op('Flatten', [x], { axis: integer(0, 3) }), i64([integer(0, 2)])]),
  (x) => op('Reshape', [transpose(x, ...permutation(3)), op('Shape', [x])]),
  (x) => op('Add', [x, op('Reshape', [transpose(x, ...permutation(3)), op('Shape', [x])])]),
  (x) => op('Pad', [x, i64([1, 0]), null, i64([integer(0, 2)])]),
  (x) => op('GatherElements', [x, op('ArgMax', [x], { axis: 1 })], { axis: 1 }),
];

test('whatever is proved of a random graph is true', async () => {
  const outcomes = { batched: 0, alone: 0 };
  for (let round = 0; round < 400; round++) {
    let y = 'x';
    for (let left = integer(1, 4); left > 0; left--) y = pick(STEPS)(y);
    await using model = await loadModel(modelOf(y));
    const requests = requestsOf(integer(1, 3), integer(1, 3));
    const { batches } = await expectSoloResults(model, requests);
    outcomes[batches === 1 ? 'batched' : 'alone']++;
  }
  expect(Math.min(outcomes.batched, outcomes.alone)).toBeGreaterThan(100);
});
