// Past 2 GB, an address that is read as a signed integer is negative.

import { i64 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { startInstance, withRunner } from '../support/instances.js';
import { onnxModel } from '../support/onnx-model.js';
import { RandomGraph } from '../differential/graphs.js';
import { SUBJECTS } from './subjects.js';

const GIGABYTE = 2 ** 30;

// Its arena is laid out before its first step fails, so it takes addresses and no real memory.
const picked = op('Gather', [i64([0]), 'index']);
const BALLAST = onnxModel(
  { index: i64(0) },
  { y: op('ReduceMax', [op('Expand', [picked, i64([GIGABYTE / 8])])]) },
);

/** Keeps the ballast from the garbage collector. */
const held = [];

async function startAbove2Gigabytes({ threads, ...options }) {
  const lanewise = await startInstance({ ...options, threads: 1 });
  const index = lanewise.tensor(5n);
  while (lanewise.runtimeInfo().heapBytes < 2 * GIGABYTE) {
    held.push(await lanewise.loadModel(BALLAST));
    await expect(held.at(-1).run({ index })).rejects.toMatchObject({ code: 'OUT_OF_RANGE' });
  }
  // These fill the gaps below, and the threads' stacks come after them.
  for (let count = 0; count < 100; count++) held.push(await lanewise.loadModel(BALLAST));
  await lanewise.init({ threads });
  expect(lanewise.runtimeInfo().threads).toBe(threads);
  return lanewise;
}

describe.each([
  { simd: 'fixed', sharedMemory: false, threads: 1 },
  { simd: 'relaxed', threads: 3 },
])('with %j, all is above 2 GB as it is below', (options) => {
  let low, high;
  beforeAll(async () => {
    low = await startInstance({ simd: options.simd, sharedMemory: false });
    high = await startAbove2Gigabytes(options);
  });

  async function expectSameRun(file, feeds) {
    const run = (lanewise) =>
      withRunner(lanewise, file, async (run, { inputs, outputs }) => [
        inputs,
        outputs,
        await run(feeds),
      ]);
    const show = (outcome) =>
      JSON.stringify(outcome, (_, part) => (ArrayBuffer.isView(part) ? String(part) : part));
    expect(show(await run(high))).toBe(show(await run(low)));
  }

  test.each(Object.entries(SUBJECTS))('in %s', (_, { file, feeds }) =>
    expectSameRun(file, feeds(40)),
  );

  test.each(['onnx', 'tflite'])('in random %s graphs', async (format) => {
    for (let seed = 0; seed < 40; seed++) {
      const graph = new RandomGraph(format, seed);
      await expectSameRun(graph.file(), graph.feeds);
    }
  });

  test('in eager calls, and their errors', () => {
    const { tensor, add, concat, matmul, quantize, sum } = high;
    const ones = tensor(new Float32Array(90_000).fill(1), { shape: [300, 300] });
    expect(sum(matmul(ones, add(ones, ones)), 0).toArray()).toEqual(Array(300).fill(180_000));
    expect(concat([tensor(['é']), tensor(['b'])]).toArray()).toEqual(['é', 'b']);
    const quantization = { scale: 0.5, zeroPoint: 1 };
    expect(quantize(ones, quantization).clone().quantization).toEqual(quantization);
    // A list longer than any before moves the buffer of arguments too.
    expect(concat(Array(999).fill(tensor([7]))).toArray()).toEqual(Array(999).fill(7));
    expect(() => matmul(ones, tensor([1, 2]))).toThrow(/\[300, 300\]/);
  });
});
