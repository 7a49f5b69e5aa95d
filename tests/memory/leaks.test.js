// The size of the wasm memory would hide a leak of a few bytes, so these count the bytes in use too.

import { f32, i64 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { startHostile, withRunner } from '../support/instances.js';
import { onnxModel } from '../support/onnx-model.js';
import { SUBJECTS } from './subjects.js';

const lanewise = await startHostile();
const ALL = Object.values(SUBJECTS);

/** Calls `action(index)` in rounds of `period`, after which memory must be as after the second. */
async function expectFlat(count, period, action) {
  const measure = () => [lanewise.runtimeInfo().heapBytes, lanewise.core().bytesInUse()];
  for (let index = 0; index < 2 * period; index++) await action(index % period);
  const before = measure();
  for (let index = 0; index < count; index++) await action(index % period);
  expect(measure()).toEqual(before);
}

test('the count of bytes sees one forgotten scalar', () => {
  const before = lanewise.core().bytesInUse();
  using scalar = lanewise.tensor(1);
  expect(lanewise.core().bytesInUse()).toBeGreaterThanOrEqual(before + scalar.size);
});

test('memory is flat over 1,000 cycles of load, run and dispose', () =>
  expectFlat(1000, ALL.length, (index) =>
    withRunner(lanewise, ALL[index].file, (run) => run(ALL[index].feeds(5))),
  ));

test('memory is flat over 1,000 failed loads', async () => {
  const x = { dtype: 'float32', shape: [2, 3] };
  const [image] = ALL;
  const refused = [
    ...ALL.flatMap(({ file }) => [0.3, 0.6].map((part) => file.slice(0, part * file.length))),
    onnxModel({ x }, { y: op('NoSuchOperator', [op('Relu', ['x'])]) }),
    onnxModel(
      { x },
      { y: op('MatMul', [op('Add', ['x', image.feeds(3).image]), image.feeds(9).image]) },
    ),
  ];
  await expectFlat(1000, refused.length, (index) =>
    expect(lanewise.loadModel(refused[index])).rejects.toBeInstanceOf(lanewise.LanewiseError),
  );
});

test('memory is flat over runs that fail to split a tensor into a sequence', () => {
  const feeds = { x: f32([1, 2, 3]), sizes: i64([2, 2]) };
  const count = op('SequenceLength', [op('SplitToSequence', ['x', 'sizes'])]);
  return withRunner(lanewise, onnxModel(feeds, { count }), (run) =>
    expectFlat(10, 1, () => expect(run(feeds)).rejects.toThrow(/SplitToSequence/)),
  );
});

test.each(Object.entries(SUBJECTS))(
  'memory is flat over 25,000 runs of %s, at changing shapes',
  (_, { file, feeds }) => {
    const sizes = [7, 1, 12, 3, 3, 20, 2, 9, 15, 4].map(feeds);
    return withRunner(lanewise, file, (run) =>
      expectFlat(25_000, sizes.length, (at) => run(sizes[at])),
    );
  },
);
