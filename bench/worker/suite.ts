import { cpus } from 'node:os';

import { ensureModel } from '../../scripts/models/files.ts';
import { announce } from '../../scripts/process.ts';
import { openBrowser, urlOf } from '../harness/browser.ts';
import { formatTable } from '../harness/table.ts';
import type { Request, SourceKind } from './measure.ts';

/** Each request, and the names of the figures that it gives. */
function requestsFor(url: string): [Request, ...names: string[]][] {
  const stall = (source: SourceKind, worker: boolean): [Request, ...string[]] => {
    const what = worker ? `From ${source}` : 'With no worker';
    const request = { measure: 'stall', url, source, worker } as const;
    return [request, `${what}: tasks over 50 ms`, `${what}: longest wait, ms`];
  };
  return [
    [{ measure: 'round trip' }, 'Round trip, ms'],
    stall('URL', true),
    stall('Response', true),
    stall('bytes', true),
    stall('URL', false),
    [{ measure: 'abort', url }, 'Abort to rejection, ms', 'Abort to a free worker, ms'],
  ];
}

/** Measures what `worker: true` costs a page and what it spares it, and returns the report. */
export async function runWorkerSuite({ json }: { json?: boolean }): Promise<string> {
  const requests = requestsFor(urlOf(await ensureModel('resnet-50')));
  const figures = { isolated: [] as number[], ordinary: [] as number[] };
  let machine = '';
  for (const [kind, times] of Object.entries(figures)) {
    announce(`Measuring on an ${kind} page`);
    const isolated = kind === 'isolated';
    const browser = await openBrowser<Request, number[]>('bench/worker/measure.ts', { isolated });
    machine = `Chromium ${browser.version}, ${cpus()[0]?.model ?? 'unknown CPU'}`;
    try {
      for (const [request] of requests) times.push(...(await browser.measure(request)));
    } finally {
      await browser.close();
    }
  }

  const rows = requests
    .flatMap(([, ...names]) => names)
    .map((name, row) => ({
      name,
      isolated: figures.isolated[row] ?? NaN,
      ordinary: figures.ordinary[row] ?? NaN,
    }));
  if (json) return JSON.stringify({ machine, rows }, null, 2);
  const cells = rows.map(({ name, isolated, ordinary }) => [
    name,
    ...[isolated, ordinary].map((time) => String(Number(time.toFixed(time < 1 ? 2 : 0)))),
  ]);
  return `${machine}\n\n${formatTable(['Figure', 'Isolated page', 'Ordinary page'], cells)}`;
}
