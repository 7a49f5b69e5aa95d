import { cpus } from 'node:os';

import type { ModelName } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { announce, ScriptError } from '../../scripts/process.ts';
import { openBrowser, urlOf } from '../harness/browser.ts';
import type { Simd } from '../harness/limit.ts';
import type { Measurement, Request } from './measure.ts';
import { formatProfile, formatSummary, meanSpeedup, type Row, toRow } from './report.ts';

export interface SuiteOptions {
  simd?: Simd;
  profile?: boolean;
  json?: boolean;
}

/** Races each model against its peer, and returns the report. */
export async function runModelSuite(
  names: readonly ModelName[],
  { simd, profile, json }: SuiteOptions,
): Promise<string> {
  const browser = await openBrowser<Request, Measurement>('bench/models/measure.ts');
  const rows: Row[] = [];
  try {
    for (const name of names) {
      announce(`Racing ${name}`);
      const url = urlOf(await ensureModel(name));
      const measurement = await browser.measure({ name, url, simd }).catch((error: unknown) => {
        throw new ScriptError(`${name}: ${String(error)}`);
      });
      rows.push(toRow(measurement));
    }
  } finally {
    await browser.close();
  }

  const machine = `Chromium ${browser.version}, ${cpus()[0]?.model ?? 'unknown CPU'}`;
  if (json) {
    const shown = rows.map((row) => ({ ...row, steps: profile ? row.steps : undefined }));
    return JSON.stringify({ machine, meanSpeedup: meanSpeedup(rows), rows: shown }, null, 2);
  }
  const setting = `${machine}, one thread, ${String(rows[0]?.simd)} SIMD`;
  return [...(profile ? rows.map(formatProfile) : []), setting, formatSummary(rows)].join('\n\n');
}
