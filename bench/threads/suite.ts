import { availableParallelism, cpus } from 'node:os';

import type { ModelName } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { announce } from '../../scripts/process.ts';
import { openBrowser, urlOf } from '../harness/browser.ts';
import type { Simd } from '../harness/limit.ts';
import { formatTable } from '../harness/table.ts';
import type { Measurement, Request } from './measure.ts';

/** Races each model on several threads against itself on the single-threaded binary. */
export async function runThreadSuite(
  names: readonly ModelName[],
  { threads, simd, json }: { threads: number; simd?: Simd; json?: boolean },
): Promise<string> {
  const browser = await openBrowser<Request, Measurement>('bench/threads/measure.ts');
  const rows = [];
  try {
    for (const name of names) {
      announce(`Racing ${name}`);
      const url = urlOf(await ensureModel(name));
      const { alone, shared } = await browser.measure({ name, url, threads, simd });
      rows.push({ name, alone, shared, speedup: alone / shared });
    }
  } finally {
    await browser.close();
  }

  const cores = `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown CPU'}`;
  const machine = `Chromium ${browser.version}, ${cores}`;
  if (json) return JSON.stringify({ machine, threads, rows }, null, 2);
  const cells = rows.map(({ name, alone, shared, speedup }) => [
    name,
    alone.toFixed(2),
    shared.toFixed(2),
    `${speedup.toFixed(2)}x`,
  ]);
  const header = ['Model', 'ms on 1', `ms on ${threads}`, 'Speedup'];
  return `${machine}\n\n${formatTable(header, cells)}`;
}
