import type { StepProfile } from 'lanewise';

import { toleranceOf } from '../../scripts/models/catalogue.ts';
import type { ChosenModel } from '../harness/choice.ts';
import { DUEL_COLUMNS } from '../harness/speedup.ts';
import { type Columns, formatTable, percent, rounded, sum, times } from '../harness/table.ts';
import type { Measurement } from './measure.ts';

type Row = ChosenModel & Measurement;

function totalOf(steps: readonly StepProfile[]): Pick<StepProfile, 'milliseconds' | 'flops'> {
  return {
    milliseconds: sum(steps.map((step) => step.milliseconds)),
    flops: sum(steps.map((step) => step.flops)),
  };
}

function shareOfLimit(flops: number, milliseconds: number, limitGflops: number): number {
  return flops / milliseconds / 1e6 / limitGflops;
}

const AGAINST_THE_LIMIT: Columns<Row> = {
  GFLOP: ({ steps }) => (totalOf(steps).flops / 1e9).toFixed(3),
  Limit: ({ limitGflops = NaN }) => limitGflops.toFixed(1),
  Share: ({ steps, milliseconds, limitGflops = NaN }) =>
    percent(shareOfLimit(totalOf(steps).flops, milliseconds, limitGflops)),
};

const AGAINST_ONE_THREAD: Columns<Row> = {
  'ms on 1': ({ aloneMilliseconds = NaN }) => rounded(aloneMilliseconds),
  Gain: ({ aloneMilliseconds = NaN, milliseconds }) => times(aloneMilliseconds / milliseconds),
};

export function columnsFor(threads: number): Columns<Row> {
  return {
    ...DUEL_COLUMNS,
    ...(threads > 1 ? AGAINST_ONE_THREAD : AGAINST_THE_LIMIT),
    Error: ({ error }) => error.toExponential(0),
    'Checked to': ({ name }) => String(toleranceOf(name)),
  };
}

export function legendFor(threads: number): string {
  return [
    'ms: from typed arrays to typed arrays.',
    threads > 1
      ? 'Gain: over our own time on one thread, with plain memory.'
      : 'Limit: GFLOP/s of the bare inner loop, raced beside the row. Share: our rate over that.',
    "Error: distance from the peer's outputs, relative to their largest value.",
  ].join('\n');
}

/** Where a model's time goes: step by step in running order, then by operator, slowest first. */
export function formatProfile({ name, steps, limitGflops = NaN }: Row): string {
  const whole = totalOf(steps).milliseconds;
  const costHeader = ['ms', 'Of time', 'MFLOP', 'Of limit'];
  const cost = (group: readonly StepProfile[]) => {
    const { milliseconds, flops } = totalOf(group);
    const share = shareOfLimit(flops, milliseconds, limitGflops);
    const work = share > 0 && share < Infinity ? [(flops / 1e6).toFixed(1), percent(share)] : [];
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
