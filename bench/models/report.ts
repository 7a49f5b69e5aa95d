import { formatTable, geometricMean, percent, sum } from '../harness/table.ts';
import type { Measurement, Step } from './measure.ts';

export interface Row extends Measurement {
  /** The peer's time over ours. */
  speedup: number;
  gflop: number;
  /** The rate of our computation over that of the bare inner loop. */
  shareOfLimit: number;
}

function totalOf(steps: readonly Step[]): Pick<Step, 'milliseconds' | 'flops'> {
  return {
    milliseconds: sum(steps.map((step) => step.milliseconds)),
    flops: sum(steps.map((step) => step.flops)),
  };
}

function shareOfLimit(flops: number, milliseconds: number, limitGflops: number): number {
  return flops / milliseconds / 1e6 / limitGflops;
}

export function toRow(measurement: Measurement): Row {
  const { milliseconds, peerMilliseconds, limitGflops, steps } = measurement;
  const { flops } = totalOf(steps);
  return {
    ...measurement,
    speedup: peerMilliseconds / milliseconds,
    gflop: flops / 1e9,
    shareOfLimit: shareOfLimit(flops, measurement.computeMilliseconds, limitGflops),
  };
}

/** The mean over whole models, if there are any: the GEMM row is a single kernel. */
export function meanSpeedup(rows: readonly Row[]): number | undefined {
  const speedups = rows.filter(({ name }) => name !== 'gemm').map(({ speedup }) => speedup);
  return speedups.length > 0 ? geometricMean(speedups) : undefined;
}

export function formatSummary(rows: readonly Row[]): string {
  const header = ['Model', 'Peer', 'ms', 'Peer ms', 'Speedup', 'GFLOP', 'Limit', 'Share', 'Error'];
  const cells = rows.map((row) => [
    row.name,
    row.peer,
    row.milliseconds.toFixed(2),
    row.peerMilliseconds.toFixed(2),
    `${row.speedup.toFixed(2)}x`,
    row.gflop.toFixed(3),
    row.limitGflops.toFixed(1),
    percent(row.shareOfLimit),
    row.error.toExponential(0),
  ]);
  const mean = meanSpeedup(rows);
  if (mean !== undefined)
    cells.push(['geometric mean of models', '', '', '', `${mean.toFixed(2)}x`]);
  return [
    formatTable(header, cells, 2),
    '',
    'ms: from typed arrays to typed arrays. Limit: GFLOP/s of the bare inner loop, raced beside it.',
    'Share: the rate of `run` alone, without copying in and out, over the limit.',
    "Error: distance from the peer's outputs, relative to their largest value.",
  ].join('\n');
}

/** Where a model's time goes: step by step in running order, then by operator, slowest first. */
export function formatProfile({ name, steps, limitGflops }: Row): string {
  const whole = totalOf(steps).milliseconds;
  const costHeader = ['ms', 'Of time', 'MFLOP', 'Of limit'];
  const cost = (group: readonly Step[]) => {
    const { milliseconds, flops } = totalOf(group);
    const share = shareOfLimit(flops, milliseconds, limitGflops);
    const work = flops > 0 && milliseconds > 0 ? [(flops / 1e6).toFixed(1), percent(share)] : [];
    return [milliseconds.toFixed(3), percent(milliseconds / whole), ...work];
  };

  const byNode = steps.map((step) => [
    step.name.slice(-48),
    step.operator,
    String(step.shape),
    ...cost([step]),
  ]);
  const byOperator = [...new Set(steps.map((step) => step.operator))]
    .map((operator) => ({ operator, group: steps.filter((step) => step.operator === operator) }))
    .sort((a, b) => totalOf(b.group).milliseconds - totalOf(a.group).milliseconds)
    .concat({ operator: 'all', group: steps })
    .map(({ operator, group }) => [operator, String(group.length), ...cost(group)]);

  return [
    `## ${name}`,
    formatTable(['Node', 'Operator', 'Shape', ...costHeader], byNode, 3),
    formatTable(['Operator', 'Steps', ...costHeader], byOperator),
  ].join('\n\n');
}
