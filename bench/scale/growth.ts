// How the costs of a model grow with its count of nodes.
import type { Options } from '../harness/suite.ts';
import { formatTable, rounded, times } from '../harness/table.ts';
import { type Format, WRITERS } from './files.ts';
import { Graph, SHAPES } from './graphs.ts';
import { type Costs, loadAndRun } from './load.ts';

const NODE_COUNTS = [1_000, 10_000, 100_000];
const ROUNDS = 2;

async function measureShape(format: Format, build: (typeof SHAPES)[string], nodes: number) {
  const graph = new Graph(8);
  graph.outputs = build(graph, nodes);
  const file = WRITERS[format](graph);
  const rounds: Costs[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push((await loadAndRun(graph, file, new Float32Array(graph.width).fill(0.5))).costs);
  }
  const least = (kind: keyof Costs) => Math.min(...rounds.map((costs) => costs[kind]));
  return { load: least('load'), run: least('run'), megabytes: least('megabytes') };
}

export async function reportGrowth(formats: Format[], print: Options['print']) {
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
