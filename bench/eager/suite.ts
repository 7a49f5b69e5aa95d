import { cpus } from 'node:os';

import { fromRoot } from '../../scripts/paths.ts';
import { announce, run, ScriptError } from '../../scripts/process.ts';
import { openBrowser } from '../harness/browser.ts';
import type { Simd } from '../harness/limit.ts';
import { formatTable, geometricMean } from '../harness/table.ts';
import { CASES, nameOf } from './cases.ts';
import type { Request, Times } from './measure.ts';

type Row = Times & { name: string };
/** The milliseconds for 10,000 constants, and for 100,000. */
type Scaling = [few: number, many: number];

function formatRows(rows: readonly Row[]): string {
  const times = (speedup: number) => `${speedup.toFixed(2)}x`;
  const cells = rows.map(({ name, ours, peer }) => [
    name,
    ...[ours, peer].map((time) => (1000 * time).toFixed(time < 0.1 ? 2 : 0)),
    times(peer / ours),
  ]);
  const speedups = rows.map(({ ours, peer }) => peer / ours);
  cells.push(['geometric mean', '', '', times(geometricMean(speedups))]);
  cells.push(['worst', '', '', times(Math.min(...speedups))]);
  return formatTable(['Case', 'µs', 'TensorFlow.js µs', 'Speedup'], cells);
}

function formatScaling([few, many]: Scaling): string {
  const times = `${few.toFixed(2)} ms for 10,000 and ${many.toFixed(2)} ms for 100,000`;
  return `Deduplicating constants, in Node: ${times}, ${(many / few).toFixed(1)} times as long.`;
}

async function timeDeduplication(): Promise<Scaling> {
  announce('Timing deduplication');
  const program = fromRoot('build/wasm/bench/eager/bench-deduplicate.cjs');
  return JSON.parse(await run(process.execPath, [program], { output: 'capture' })) as Scaling;
}

/** Runs the rows whose names hold one of `filters`, or all of them, and returns the report. */
export async function runEagerSuite(
  filters: readonly string[],
  { simd, json }: { simd?: Simd; json?: boolean },
): Promise<string> {
  const isChosen = (name: string) =>
    filters.length === 0 || filters.some((part) => name.includes(part));
  const cases = CASES.filter((row) => isChosen(nameOf(row)));
  const scaling = isChosen('deduplication') ? await timeDeduplication() : undefined;
  if (cases.length === 0 && !scaling)
    throw new ScriptError(`No case matches ${filters.join(', ')}.`);

  const browser = await openBrowser<Request, Times>('bench/eager/measure.ts');
  const rows: Row[] = [];
  try {
    for (const row of cases) {
      announce(`Racing ${nameOf(row)}`);
      rows.push({ name: nameOf(row), ...(await browser.measure({ row, simd })) });
    }
  } finally {
    await browser.close();
  }

  const machine = `Chromium ${browser.version}, ${cpus()[0]?.model ?? 'unknown CPU'}, one thread`;
  if (json) return JSON.stringify({ machine, rows, deduplication: scaling }, null, 2);
  return [machine, rows.length > 0 && formatRows(rows), scaling && formatScaling(scaling)]
    .filter(Boolean)
    .join('\n\n');
}
