// A merged decoder has an If whose branches, for the first token and the rest, share all weights.
// In TFLite, it has a signature for each.

import { array, bool, f32, i32, sequence } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { buildGraph, op, opWithOutputs } from '../support/graph.js';
import { startInstance, withRunner } from '../support/instances.js';
import { nestedModel, subgraph } from '../support/onnx-nested.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { onnxModel, decodeOnnx } from '../support/onnx-model.js';
import { seededRandom } from '../support/random.js';
import { encodeTflite } from '../support/tflite-model.js';

const { floats, typed } = seededRandom(3);
const LAYERS = 24;

function quantizedProduct(x, name) {
  const [bytes, scale, zeroPoint] = opWithOutputs(3, 'DynamicQuantizeLinear', [x]);
  const sums = op('MatMulInteger', [bytes, name, zeroPoint, 'zero']);
  return op('Mul', [op('Cast', [sums], { to: 1 }), op('Mul', [scale, f32(0.01)])]);
}

test.each([
  ['float32', 512, (x, name) => op('MatMul', [x, name])],
  ['int8', 1024, quantizedProduct],
])('%s weights that two branches share are held once', async (dtype, side, multiply) => {
  const names = sequence(LAYERS, (layer) => `weights${layer}`);
  const { data } = typed(dtype, [side * side + LAYERS]);
  const weights = names.map((name, at) => [
    name,
    { dtype, shape: [side, side], data: data.subarray(at, at + side * side) },
  ]);
  const constants = { ...Object.fromEntries(weights), zero: array('int8', 1) };
  const { initializer } = decodeOnnx(onnxModel({}, constants)).graph;

  const branch = (name, x) =>
    subgraph(
      {},
      {
        [name]: op(
          'Sum',
          names.map((each) => multiply(x, each)),
        ),
      },
    );
  const branches = {
    then_branch: branch('first', 'x'),
    else_branch: branch('later', op('Neg', ['x'])),
  };
  const x = floats([2, side]);
  const file = nestedModel(
    { x, isFirst: bool(1) },
    { y: op('If', ['isFirst'], branches) },
    {
      edit: (graph) => graph.initializer.push(...initializer),
    },
  );

  const lanewise = await startInstance({ sharedMemory: false });
  const before = lanewise.runtimeInfo().heapBytes;
  await withRunner(lanewise, file, async (run) => {
    expect(lanewise.runtimeInfo().heapBytes - before).toBeLessThan(1.4 * file.length);
    for (const feeds of [0, 1].map((flag) => ({ x, isFirst: bool(flag) }))) {
      expectClose(await run(feeds), await runOnnxRuntime(file, feeds), SUMMED);
    }
  });
});

test('a buffer that many TFLite tensors name is held once, whatever else names it', async () => {
  const table = floats([1024, 1024]);
  const sameTable = () => ({ ...table, buffer: 1 });
  const halved = { ...sameTable(), shape: [2048, 512] };
  const feeds = { id: i32(5) };
  const rowOf = (each) => op('GATHER', [each, 'id']);
  const rows = [table, ...sequence(15, sameTable)].map(rowOf);
  const file = encodeTflite(buildGraph(feeds, { y: op('ADD_N', rows), half: rowOf(halved) }));

  const lanewise = await startInstance({ sharedMemory: false });
  const before = lanewise.runtimeInfo().heapBytes;
  await withRunner(lanewise, file, async (run) => {
    expect(lanewise.runtimeInfo().heapBytes - before).toBeLessThan(4 * file.length);
    const row = (width) => Array.from(table.data.subarray(5 * width, 6 * width));
    const expected = { y: f32(row(1024).map((value) => 16 * value)), half: f32(row(512)) };
    expectClose(await run(feeds), expected, SUMMED);
  });
});
