import { cpus } from 'node:os';

import { announce, ScriptError } from '../../scripts/process.ts';
import { openBrowser } from '../harness/browser.ts';
import type { Simd } from '../harness/limit.ts';
import { formatTable, geometricMean } from '../harness/table.ts';
import { CASES, nameOf } from './cases.ts';
import type { Request, Times } from './measure.ts';

interface Row {
  name: string;
  milliseconds: Times;
  ratio: number;
}

const DEDUPLICATION = 'deduplication';

function formatOperators(rows: readonly Row[]): string {
  const cells = rows.map(({ name, milliseconds, ratio }) => [
    name,
    ...milliseconds.map((time) => (1000 * time).toFixed(time < 0.1 ? 2 : 0)),
    `${ratio.toFixed(2)}x`,
  ]);
  const ratios = rows.map(({ ratio }) => ratio);
  cells.push(['geometric mean', '', '', `${geometricMean(ratios).toFixed(2)}x`]);
  cells.push(['worst', '', '', `${Math.min(...ratios).toFixed(2)}x`]);
  return formatTable(['Case', 'µs', 'TensorFlow.js µs', 'Speedup'], cells);
}

function formatDeduplication({ milliseconds: [few, many], ratio }: Row): string {
  const times = `${few.toFixed(1)} ms for 10,000 and ${many.toFixed(1)} ms for 100,000`;
  return `Loading and deduplicating constants: ${times}, ${ratio.toFixed(1)} times as long.`;
}

/** Runs the rows whose names hold one of `filters`, or all of them, and returns the report. */
export async function runEagerSuite(
  filters: readonly string[],
  { simd, json }: { simd?: Simd; json?: boolean },
): Promise<string> {
  const chosen = [...CASES, DEDUPLICATION as typeof DEDUPLICATION]
    .map((row) => ({ row, name: row === DEDUPLICATION ? row : nameOf(row) }))
    .filter(({ name }) => filters.length === 0 || filters.some((part) => name.includes(part)));
  if (chosen.length === 0) throw new ScriptError(`No eager case matches ${filters.join(', ')}.`);

  const browser = await openBrowser<Request, Times>('bench/eager/measure.ts');
  const rows: Row[] = [];
  try {
    for (const { row, name } of chosen) {
      announce(`Racing ${name}`);
      const milliseconds = await browser.measure({ row, simd });
      rows.push({ name, milliseconds, ratio: milliseconds[1] / milliseconds[0] });
    }
  } finally {
    await browser.close();
  }

  const machine = `Chromium ${browser.version}, ${cpus()[0]?.model ?? 'unknown CPU'}, one thread`;
  if (json) return JSON.stringify({ machine, rows }, null, 2);
  const operators = rows.filter(({ name }) => name !== DEDUPLICATION);
  return [
    machine,
    ...(operators.length > 0 ? [formatOperators(operators)] : []),
    ...rows.filter(({ name }) => name === DEDUPLICATION).map(formatDeduplication),
  ].join('\n\n');
}
