import { cpus } from 'node:os';

import { ensureModel } from '../../scripts/models/files.ts';
import { announce } from '../../scripts/process.ts';
import { openBrowser, urlOf } from '../harness/browser.ts';
import type { Simd } from '../harness/limit.ts';
import { formatTable } from '../harness/table.ts';
import type { Request, Times } from './measure.ts';

const LOAD = { requests: 256, tokens: 8, batchSize: 16 };

function formatTimes(times: Times): string {
  const ways = [
    ['createBatcher', times.batched],
    ['Ready-made batches', times.readyMade],
    ['One by one', times.unbatched],
    ['onnxruntime-web, one by one', times.peer],
  ] as const;
  const rows = ways.map(([way, time]) => [
    way,
    (1000 / time).toFixed(0),
    `${(time / times.batched).toFixed(2)}x`,
  ]);
  const lone = `${times.lone.toFixed(3)} ms through the batcher`;
  return [
    formatTable(['Way', 'Requests a second', "The batcher's rate against it"], rows),
    `A lone request takes ${lone}, and ${times.unbatched.toFixed(3)} ms without it.`,
  ].join('\n\n');
}

/** Serves concurrent requests to int8 MiniLM in several ways, and returns the report. */
export async function runBatchingSuite(options: { simd?: Simd; json?: boolean }): Promise<string> {
  const url = urlOf(await ensureModel('minilm-int8'));
  const browser = await openBrowser<Request, Times>('bench/batching/measure.ts');
  announce('Racing batches');
  const times = await browser.measure({ url, ...LOAD, simd: options.simd }).finally(browser.close);

  const machine = `Chromium ${browser.version}, ${cpus()[0]?.model ?? 'unknown CPU'}, one thread`;
  if (options.json) return JSON.stringify({ machine, ...LOAD, milliseconds: times }, null, 2);
  const load = `${LOAD.requests} requests of ${LOAD.tokens} tokens, in batches of ${LOAD.batchSize}`;
  return [`${machine}: int8 MiniLM, ${load}`, formatTimes(times)].join('\n\n');
}
