// A model of 1.5 GB, checked against plain loops.
import type { Options } from '../harness/suite.ts';
import { formatTable, rounded } from '../harness/table.ts';
import { type Format, WRITERS } from './files.ts';
import { Graph } from './graphs.ts';
import { loadAndRun } from './load.ts';

/** 23 matrices of this side take 1.54 GB. */
const [SIDE, LAYERS] = [4096, 23];

function multiply(matrix: Float32Array, vector: Float64Array): Float64Array {
  return vector.map((_, row) => {
    const weights = matrix.subarray(row * vector.length);
    let sum = 0;
    for (let at = 0; at < vector.length; at++) sum += (weights[at] ?? NaN) * (vector[at] ?? NaN);
    return sum;
  });
}

export async function reportLargeModel(formats: Format[], print: Options['print']) {
  // Each matrix starts one number further into these, and keeps the length of a vector.
  const numbers = new Float32Array(SIDE ** 2 + LAYERS).map(
    () => (Math.random() - 0.5) * Math.sqrt(12 / SIDE),
  );
  const row = numbers.slice(0, SIDE);
  const graph = new Graph(SIDE);
  let expected: Float64Array = Float64Array.from(row);
  graph.outputs = [graph.input()];
  for (let layer = 0; layer < LAYERS; layer++) {
    const matrix = numbers.subarray(layer, layer + SIDE ** 2);
    graph.outputs = [graph.add('dense', [...graph.outputs, graph.constant(matrix)])];
    expected = multiply(matrix, expected);
  }

  const figures = [];
  for (const format of formats) {
    const file = WRITERS[format](graph);
    const { costs, result } = await loadAndRun(graph, file, row);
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
