// A run that read bytes which it had not written would show another model's data, or an earlier
// caller's. So its result must be the same bits, whatever memory held before.

import { RandomGraph } from '../differential/graphs.js';
import { bytesOf, f32, i32, i64, mapValues } from '../support/arrays.js';
import { startHostile, withRunner } from '../support/instances.js';
import { encodeOnnx } from '../support/onnx-model.js';
import { singleNode } from '../support/operator-cases.js';
import { seededRandom } from '../support/random.js';
import { encodeTflite } from '../support/tflite-model.js';

const lanewise = await startHostile();
const { floats, typed } = seededRandom(4);

async function expectNoLeftovers(title, file, feeds) {
  const others = mapValues(feeds, ({ dtype, shape }, name) =>
    dtype === 'float32' ? floats(shape, [-1e6, 1e6]) : feeds[name],
  );
  const runs = [];
  // As floats: zero, about 3e38, and NaN.
  for (const poison of [0, 0x7f, 0xff]) {
    lanewise.core().setPoison(poison);
    const outputs = await withRunner(lanewise, file, async (run) => {
      if (poison === 0x7f) await run(others);
      return run(feeds);
    });
    runs.push(Buffer.concat(Object.values(outputs).map(bytesOf)));
  }
  expect([title, ...runs.map((bytes) => bytes.equals(runs[0]))]).toEqual([title, true, true, true]);
}

test.each(['onnx', 'tflite'])('random %s graphs read nothing left over', async (format) => {
  for (let seed = 1000; seed < 1100; seed++) {
    const graph = new RandomGraph(format, seed);
    await expectNoLeftovers(`seed ${seed}`, graph.file({ showsRounded: false }), graph.feeds);
  }
});

const [FLOATS, INTEGERS] = [{ dtype: 'float32' }, { dtype: 'int32' }];

// Each has parts of its result that no element of an input reaches.
test.each(
  [
    ['MatMul', [floats([3, 0]), floats([0, 17])]],
    ['Conv', [floats([1, 0, 3, 3]), floats([5, 0, 1, 1])]],
    ['Conv', [floats([1, 3, 2, 2]), floats([5, 3, 1, 1])], { pads: [3, 3, 3, 3] }],
    [
      'ConvTranspose',
      [floats([1, 3, 4, 4]), floats([3, 5, 1, 2])],
      { strides: [3, 4], output_padding: [2, 1] },
    ],
    [
      'MaxUnpool',
      [floats([1, 1, 2, 2]), i64([5, 7, 13, 15], [1, 1, 2, 2])],
      { kernel_shape: [2, 2], strides: [2, 2] },
    ],
    ['Col2Im', [floats([1, 1, 4]), i64([4, 4]), i64([1, 1])], { strides: [3, 3] }],
    ['GridSample', [floats([1, 3, 4, 4]), floats([1, 5, 5, 2], [-3, 3])]],
    ['RoiAlign', [floats([1, 3, 4, 4]), f32([9, 9, 20, 20], [1, 4]), i64([0])]],
    ['OneHot', [i64([1, 99, -99]), i64(5), f32([0, 1])]],
    ['EyeLike', [floats([5, 7])], { k: 3 }],
    ['Pad', [floats([0, 3]), i64([2, 1, 2, 1])]],
    ['ReduceSum', [floats([9, 0]), i64([1])]],
    ['CumSum', [floats([1, 9]), i64(0)], { exclusive: 1 }],
    [
      'LSTM',
      [floats([4, 3, 2]), floats([1, 20, 2]), floats([1, 20, 5]), null, i32([0, 2, 4])],
      { hidden_size: 5 },
      3,
    ],
    ['Unique', [typed('int64', [30])], {}, 4],
    ['NonMaxSuppression', [floats([1, 5, 4], [0, 1]), floats([1, 2, 5]), i64([9]), f32([0.1])]],
    ['DFT', [floats([1, 5, 1]), i64(16), i64(1)]],
    ['SCATTER_ND', [i32([1, 6], [2, 1]), floats([2, 3]), i32([9, 3])]],
    ['SPARSE_TO_DENSE', [i32([1, 6]), i32([9]), floats([2]), f32(0)]],
    ['SEGMENT_SUM', [floats([3, 5]), i32([0, 0, 4])]],
    ['UNSORTED_SEGMENT_MAX', [floats([3, 5]), i32([4, -1, 0]), i32(7)]],
    ['MATRIX_DIAG', [floats([2, 5])]],
    [
      'NON_MAX_SUPPRESSION_V5',
      [floats([5, 4], [0, 1]), floats([5]), i32(9), f32(0.1), f32(0), f32(0)],
      { results: [INTEGERS, FLOATS, INTEGERS] },
      3,
    ],
  ].map(([type, operands, attributes = {}, outputs = 1]) => ({
    type,
    operands,
    attributes,
    outputs,
  })),
)('$type reads nothing left over', (operator) => {
  const data = operator.operands.findIndex((operand) => operand?.dtype === 'float32');
  const { graph, feeds } = singleNode(operator, (index) => index === Math.max(data, 0));
  const isTflite = operator.type.includes('_');
  return expectNoLeftovers(operator.type, (isTflite ? encodeTflite : encodeOnnx)(graph), feeds);
});
