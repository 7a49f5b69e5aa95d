import { LanewiseError, loadModel, tensor } from 'lanewise';

import { counting, f32, i32, i64 } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { EXAMPLE, exampleTensors, expectExampleRuns } from '../support/example.js';
import { op } from '../support/graph.js';
import { expectFailure, toTensors, withModel } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';

describe('the model still runs after', () => {
  let model;
  beforeAll(async () => {
    model = await loadModel(EXAMPLE);
  });
  afterAll(() => model.dispose());

  const runWith = (changes) => model.run({ ...exampleTensors(), ...changes });
  const runWithFeatures = (features) => runWith(toTensors({ features }));

  test.each([
    [
      'a missing input',
      () => model.run({ features: exampleTensors().features }),
      'INVALID_INPUT',
      ['offset'],
    ],
    [
      'an unknown input',
      () => runWith(toTensors({ featrues: f32(1) })),
      'INVALID_INPUT',
      ['featrues', 'features'],
    ],
    [
      'a wrong dtype',
      () => runWithFeatures(counting([2, 3], 'uint8')),
      'INVALID_INPUT',
      ['features', 'float32', 'uint8'],
    ],
    [
      'a wrong length',
      () => runWithFeatures(counting([2, 4])),
      'INVALID_INPUT',
      ['features', '[batch, 3]', '[2, 4]'],
    ],
    [
      'a wrong rank',
      () => runWithFeatures(counting([3])),
      'INVALID_INPUT',
      ['features', '[batch, 3]', '[3]'],
    ],
    [
      'a feed that is no tensor',
      () => runWith({ offset: new Float32Array(2) }),
      'INVALID_INPUT',
      ['offset'],
    ],
    ['a feed that is undefined', () => runWith({ offset: undefined }), 'INVALID_INPUT', ['offset']],
    ['no feeds at all', () => model.run(), 'INVALID_ARGUMENT', []],
    [
      'data that does not fit its shape',
      () => tensor(new Float32Array(5), { shape: [2, 3] }),
      'INVALID_ARGUMENT',
      ['5', '[2, 3]'],
    ],
  ])('%s', async (_, action, code, mentions) => {
    await expectFailure(action, code, ...mentions);
    await expectExampleRuns(model);
  });

  test('a failure, which is a rejection with a named Error', async () => {
    const error = await model.run({}).catch((reason) => reason);
    expect(error).toBeInstanceOf(LanewiseError);
    expect(error).toBeInstanceOf(Error);
    expect(error.name).toBe('LanewiseError');
    await expectExampleRuns(model);
  });
});

/** Asserts that a bad value for the input `p` fails, between two runs with a good one. */
async function expectRecovery(y, { good, result, bad }, code, ...mentions) {
  const p = {
    dtype: good.dtype,
    shape: good.shape.map((length, axis) => (length === bad.shape[axis] ? length : null)),
  };
  await withModel(onnxModel({ p }, { y }), async (model) => {
    const run = (value) => model.run(toTensors({ p: value }));
    expectClose(await run(good), { y: result });
    await expectFailure(() => run(bad), code, ...mentions);
    expectClose(await run(good), { y: result });
  });
}

describe.each(['Gather', 'GatherElements', 'GatherND'])('an index out of range in %s', (type) => {
  const y = op(type, [f32([10, 20, 30]), 'p']);
  const result = type === 'GatherND' ? f32(30) : f32([30]);
  // The last two would be in range if they were cut to 32 bits.
  test.each([3n, -4n, 30522n, 2n ** 32n, -(2n ** 63n)])('%s', (index) =>
    expectRecovery(
      y,
      { good: i64([-1]), result, bad: i64([index]) },
      'OUT_OF_RANGE',
      String(index),
    ),
  );
});

describe('an operator names itself and the values when', () => {
  const six = counting([6]);

  test('shapes do not broadcast', () =>
    expectRecovery(
      op('Add', ['p', f32([1, 2])]),
      { good: f32([1]), result: f32([2, 3]), bad: counting([3]) },
      'SHAPE_MISMATCH',
      'node_y',
      '[3]',
      '[2]',
    ));

  test('matrices do not fit', () =>
    expectRecovery(
      op('MatMul', ['p', counting([2, 1])]),
      { good: counting([1, 2]), result: f32([5], [1, 1]), bad: counting([1, 7]) },
      'SHAPE_MISMATCH',
      'MatMul',
      '7',
    ));

  test('an image has the wrong channels', () =>
    expectRecovery(
      op('Conv', ['p', counting([1, 2, 1])]),
      { good: counting([1, 2, 1]), result: f32([5], [1, 1, 1]), bad: counting([1, 7, 1]) },
      'SHAPE_MISMATCH',
      'Conv',
      '7',
    ));

  test('an image is smaller than the kernel', () =>
    expectRecovery(
      op('Conv', ['p', counting([1, 1, 3])]),
      { good: counting([1, 1, 3]), result: f32([14], [1, 1, 1]), bad: counting([1, 1, 1]) },
      'SHAPE_MISMATCH',
      'Conv',
    ));

  test('parts do not line up', () =>
    expectRecovery(
      op('Concat', ['p', f32([2], [1, 1])], { axis: 0 }),
      { good: counting([1, 1]), result: counting([2, 1]), bad: counting([1, 7]) },
      'SHAPE_MISMATCH',
      'Concat',
      '7',
    ));

  test('a new shape has another size', () =>
    expectRecovery(
      op('Reshape', [six, 'p']),
      { good: i64([2, 3]), result: counting([2, 3]), bad: i64([4, 5]) },
      'SHAPE_MISMATCH',
      'Reshape',
      '[4, 5]',
    ));

  test('an axis is out of range', () =>
    expectRecovery(
      op('CumSum', [f32([1, 2]), 'p']),
      { good: i32(0), result: f32([1, 3]), bad: i32(7) },
      'INVALID_ARGUMENT',
      'CumSum',
      '7',
    ));

  test('a step is zero', async () => {
    const slice = op('Slice', [six, i64([0]), i64([2]), i64([0]), 'p']);
    await expectRecovery(
      slice,
      { good: i64([1]), result: f32([1, 2]), bad: i64([0]) },
      'INVALID_ARGUMENT',
      'Slice',
    );
    const range = op('Range', [i64(0), i64(2), 'p']);
    await expectRecovery(
      range,
      { good: i64(1), result: i64([0, 1]), bad: i64(0) },
      'INVALID_ARGUMENT',
      'Range',
    );
  });

  // The sizes wrap to zero in 32 and in 64 bits.
  test.each([2n ** 16n, 2n ** 32n])('a result of %s squared elements is too large', (side) =>
    expectRecovery(
      op('Expand', [f32(1), 'p']),
      { good: i64([1, 1]), result: counting([1, 1]), bad: i64([side, side]) },
      'LIMIT_EXCEEDED',
    ),
  );
});

test.each(['Div', 'Mod'])(
  'integer %s by zero, or of the least value by -1, does not trap',
  async (type) => {
    const inputs = { a: i32([0]), b: i32([0]) };
    await withModel(onnxModel(inputs, { y: op(type, ['a', 'b']) }), async (model) => {
      const run = (a, b) => model.run(toTensors({ a: i32([a]), b: i32([b]) }));
      // ONNX leaves both results open, so any value or any error of the caller's will do.
      for (const operands of [
        [1, 0],
        [-(2 ** 31), -1],
      ]) {
        await run(...operands).catch((error) =>
          expect(error.code).toMatch(/^(INVALID_ARGUMENT|OUT_OF_RANGE)$/),
        );
      }
      expectClose(await run(7, 2), { y: i32([type === 'Div' ? 3 : 1]) });
    });
  },
);
