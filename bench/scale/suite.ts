// How loading and running grow with a model, in Node.

import { describeProcessor } from '../harness/browser.ts';
import type { Options, Suite } from '../harness/suite.ts';
import { formatTable, rounded, times } from '../harness/table.ts';
import { nameOf, WRITERS } from './files.ts';
import { Graph, SHAPES } from './graphs.ts';

type Format = keyof typeof WRITERS;

const NODE_COUNTS = [1_000, 10_000, 100_000];
const ROUNDS = 2;
/** 23 matrices of this side take 1.54 GB. */
const [LARGE_SIDE, LARGE_LAYERS] = [4096, 23];

let instanceCount = 0;

/** Loads and runs once, in a new instance, because wasm memory never shrinks. */
async function measure(graph: Graph, file: Uint8Array, row: Float32Array) {
  const url = `${import.meta.resolve('lanewise')}?${instanceCount++}`;
  const { init, loadModel, runtimeInfo, tensor } = (await import(url)) as typeof import('lanewise');
  await init({ sharedMemory: false });
  const x = tensor(row, { shape: [1, graph.width] });
  const feeds = Object.fromEntries(graph.inputs.map((input) => [nameOf(input), x]));

  const start = performance.now();
  const model = await loadModel(file);
  const loaded = performance.now();
  const [result] = Object.values(await model.run(feeds));
  const costs = {
    load: loaded - start,
    run: performance.now() - loaded,
    megabytes: runtimeInfo().heapBytes / 1e6,
  };
  await model.dispose();
  return { costs, result: result?.data as Float32Array };
}

async function measureShape(format: Format, build: (typeof SHAPES)[string], nodes: number) {
  const graph = new Graph(8);
  graph.outputs = build(graph, nodes);
  const file = WRITERS[format](graph);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push((await measure(graph, file, new Float32Array(graph.width).fill(0.5))).costs);
  }
  const [load, run, megabytes] = [
    rounds.map((of) => of.load),
    rounds.map((of) => of.run),
    rounds.map((of) => of.megabytes),
  ];
  return { load: Math.min(...load), run: Math.min(...run), megabytes: Math.min(...megabytes) };
}

async function reportGrowth(formats: Format[], print: Options['print']) {
  const figures = [];
  for (const [shape, build] of Object.entries(SHAPES)) {
    for (const format of formats) {
      const costs = [];
      for (const nodes of NODE_COUNTS) costs.push(await measureShape(format, build, nodes));
      figures.push({ shape, format, costs });
    }
  }
  const rows = figures.map(({ shape, format, costs }) => [
    shape,
    format,
    ...(['load', 'run', 'megabytes'] as const).flatMap((kind) => {
      const values = costs.map((cost) => cost[kind]);
      return [
        values.map(rounded).join(', '),
        times((values.at(-1) ?? NaN) / (values.at(-2) ?? NaN)),
      ];
    }),
  ]);
  const header = ['Load ms', 'First run ms', 'Memory MB'].flatMap((title) => [title, 'Growth']);
  print(formatTable(['Graph', 'Format', ...header], rows, 2));
  print(
    `\nAt ${NODE_COUNTS.join(', ')} nodes. Growth is over the last step, where 10x is linear.\n`,
  );
  return figures;
}

function multiply(matrix: Float32Array, vector: Float64Array): Float64Array {
  return vector.map((_, row) => {
    const weights = matrix.subarray(row * vector.length);
    let sum = 0;
    for (let at = 0; at < vector.length; at++) sum += (weights[at] ?? NaN) * (vector[at] ?? NaN);
    return sum;
  });
}

async function reportLargeModel(formats: Format[], print: Options['print']) {
  // Each matrix starts one number further into these, and keeps the length of a vector.
  const numbers = new Float32Array(LARGE_SIDE ** 2 + LARGE_LAYERS).map(
    () => (Math.random() - 0.5) * Math.sqrt(12 / LARGE_SIDE),
  );
  const row = numbers.slice(0, LARGE_SIDE);
  const graph = new Graph(LARGE_SIDE);
  let expected: Float64Array = Float64Array.from(row);
  graph.outputs = [graph.input()];
  for (let layer = 0; layer < LARGE_LAYERS; layer++) {
    const matrix = numbers.subarray(layer, layer + LARGE_SIDE ** 2);
    graph.outputs = [graph.add('dense', [...graph.outputs, graph.constant(matrix)])];
    expected = multiply(matrix, expected);
  }

  const figures = [];
  for (const format of formats) {
    const file = WRITERS[format](graph);
    const { costs, result } = await measure(graph, file, row);
    const errors = expected.map((value, at) => Math.abs(value - (result[at] ?? NaN)));
    const error = Math.max(...errors) / Math.max(...expected);
    figures.push({ format, file: file.length / 1e6, ...costs, error });
  }
  const rows = figures.map(({ format, file, load, run, megabytes, error }) => [
    format,
    ...[file, load, run, megabytes].map(rounded),
    error.toExponential(1),
  ]);
  print(formatTable(['Format', 'File MB', 'Load ms', 'First run ms', 'Memory MB', 'Error'], rows));
  print('\nThe error is against plain loops in float64, relative to the largest result.');
  return figures;
}

export const runScaleSuite: Suite = async (_, { format, print }) => {
  const formats = format ? [format] : (Object.keys(WRITERS) as Format[]);
  print(`Node ${process.versions.node}, ${describeProcessor()}, one thread\n`);
  return {
    growth: await reportGrowth(formats, print),
    large: await reportLargeModel(formats, print),
  };
};
