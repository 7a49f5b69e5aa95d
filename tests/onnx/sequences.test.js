import { loadModel, tensor } from 'lanewise';

import { array, bool, counting, f32, i64 } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { op } from '../support/graph.js';
import { expectFailure, runLanewise, toTensors } from '../support/lanewise.js';
import { nestedModel, rawAttribute, subgraph } from '../support/onnx-nested.js';
import { runOnnxRuntime } from '../support/onnx-references.js';

const x = counting([5, 2]);
const rows = op('SplitToSequence', ['x']);
const joined = (sequence, attributes) =>
  op('ConcatFromSequence', [sequence], { axis: 0, ...attributes });
const row = f32([-1, -2], [1, 2]);

test.each([
  ['split by one size', op('SequenceAt', [op('SplitToSequence', ['x', i64(2)]), i64(-1)])],
  ['split by a list', op('SequenceAt', [op('SplitToSequence', ['x', i64([1, 0, 4])]), i64(1)])],
  ['split without the axis', joined(op('SplitToSequence', ['x'], { axis: -1, keepdims: 0 }))],
  ['stacked', joined(rows, { axis: -1, new_axis: 1 })],
  ['counted', op('SequenceLength', [rows])],
  ['appended to', joined(op('SequenceInsert', [rows, row]))],
  ['inserted into', joined(op('SequenceInsert', [rows, row, i64(-2)]))],
  ['without its last', joined(op('SequenceErase', [rows]))],
  ['without another', joined(op('SequenceErase', [rows, i64(1)]))],
  ['constructed', joined(op('SequenceConstruct', ['x', row, 'x']))],
  [
    'mapped',
    joined(
      op('SequenceMap', [rows, row], {
        body: subgraph({ a: row, b: row }, { product: op('Mul', ['a', 'b']) }, { product: row }),
      }),
    ),
  ],
  [
    'grown in a loop',
    joined(
      op('Loop', [i64(3), bool(1), op('SequenceEmpty', [])], {
        body: subgraph(
          { i: i64(0), go: bool(1), list: { dtype: 'float32', sequence: true } },
          {
            again: op('Identity', ['go']),
            longer: op('SequenceInsert', ['list', op('Gather', ['x', 'i']), i64(0)]),
          },
        ),
      }),
    ),
  ],
])('a sequence %s', async (_, y) => {
  const bytes = nestedModel({ x }, { y });
  expectClose(await runLanewise(bytes, { x }), await runOnnxRuntime(bytes, { x }), EXACT);
});

test('a sequence of strings keeps its text', async () => {
  const feeds = { x: array('string', ['a', '', 'größe']) };
  const bytes = nestedModel(feeds, { y: joined(op('SequenceErase', [rows, i64(0)])) });
  expect((await runLanewise(bytes, feeds)).y.data).toEqual(['', 'größe']);
});

test.each([
  [op('SequenceAt', [rows, i64(5)]), 'OUT_OF_RANGE', 'position 5'],
  [op('SequenceInsert', [rows, row, i64(-6)]), 'OUT_OF_RANGE', 'position -6'],
  [op('SequenceErase', [op('SequenceEmpty', [])]), 'OUT_OF_RANGE', 'sequence of 0'],
  [op('SequenceInsert', [rows, i64(1)]), 'TYPE_MISMATCH', 'int64'],
  [op('SplitToSequence', ['x', i64(0)]), 'INVALID_ARGUMENT', 'positive'],
  [joined(op('SequenceEmpty', [])), 'SHAPE_MISMATCH', 'empty'],
  [op('Relu', [rows]), 'TYPE_MISMATCH', 'a sequence'],
  [op('SequenceLength', ['x']), 'TYPE_MISMATCH', 'a sequence'],
])('a misused $producer.type is an error', (y, code, mention) =>
  expectFailure(() => runLanewise(nestedModel({ x }, { y }), { x }), code, mention),
);

describe('at the boundary', () => {
  const vector = { dtype: 'float32', shape: ['n'] };
  const floats = (...values) => tensor(Float32Array.from(values));

  test('a sequence is an array of tensors', async () => {
    const outputs = {
      longer: op('SequenceInsert', ['list', f32([9])]),
      count: op('SequenceLength', ['list']),
    };
    await using model = await loadModel(
      nestedModel({ list: { ...vector, sequence: true } }, outputs),
    );
    expect(model.inputs).toEqual([{ name: 'list', ...vector, sequence: true }]);
    for (const lists of [[[1, 2], [3]], [], [[]]]) {
      const { longer, count } = await model.run({ list: lists.map((list) => floats(...list)) });
      expect(longer.map((item) => item.toArray())).toEqual([...lists, [9]]);
      expect(count.toArray()).toBe(BigInt(lists.length));
    }
    await expectFailure(() => model.run({ list: floats(1) }), 'INVALID_INPUT', 'array of tensors');
    await expectFailure(() => model.run({ list: [tensor([[1]])] }), 'INVALID_INPUT', '[n]');
  });

  test('an absent optional is null', async () => {
    const maybe = { ...vector, optional: true };
    const y = op('If', [op('OptionalHasElement', ['maybe'])], {
      then_branch: subgraph({}, { yes: op('Neg', [op('OptionalGetElement', ['maybe'])]) }),
      else_branch: subgraph({}, { no: op('Identity', [f32([7])]) }),
    });
    const outputs = { y, same: op('Identity', ['maybe']) };
    await using model = await loadModel(
      nestedModel({ maybe }, outputs, { annotations: { same: maybe } }),
    );
    for (const feeds of [{ maybe: null }, { maybe: floats(1, 2) }, {}]) {
      const results = await model.run(feeds);
      expect(results.y.toArray()).toEqual(feeds.maybe ? [-1, -2] : [7]);
      expect(results.same && results.same.toArray()).toEqual(feeds.maybe ? [1, 2] : null);
    }
  });

  test('taking the element of an absent optional is an error', async () => {
    const y = op('OptionalGetElement', ['maybe']);
    await using model = await loadModel(
      nestedModel({ maybe: { ...vector, optional: true } }, { y }),
    );
    await expectFailure(() => model.run({}), 'INVALID_ARGUMENT', 'absent');
  });

  test.each([
    [
      ['cat', 'dog'],
      rawAttribute('STRINGS', { strings: [Buffer.from('cat'), Buffer.from('dog')] }),
    ],
    [[7, -1], undefined],
  ])('ZipMap gives a map for each row, with keys %j', async (keys, strings) => {
    const labels = strings ? { classlabels_strings: strings } : { classlabels_int64s: keys };
    const feeds = { x: counting([2, 2]) };
    await using model = await loadModel(
      nestedModel(feeds, { y: op('ai.onnx.ml.ZipMap', ['x'], labels) }),
    );
    const { y } = await model.run(toTensors(feeds));
    expect(model.outputs[0].keys).toEqual(keys);
    expect(y.map((map) => [...map])).toEqual(
      [1, 3].map((first) => keys.map((key, index) => [key, first + index])),
    );
  });
});
