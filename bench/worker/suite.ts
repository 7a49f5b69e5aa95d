import { ensureModel } from '../../scripts/models/files.ts';
import { type Measure, urlOf, withBrowser } from '../harness/browser.ts';
import type { Suite } from '../harness/suite.ts';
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

export const runWorkerSuite: Suite = async (_, options) => {
  const requests = requestsFor(urlOf(await ensureModel('resnet-50')));
  const measureAll = async (measure: Measure<Request, number[]>) => {
    const figures: number[] = [];
    for (const [request] of requests) figures.push(...(await measure(request)));
    return { figures };
  };
  // A worker takes as many threads as its page allows, which the usual heading would not say.
  const quiet = { ...options, print: () => undefined };
  const { machine, figures: isolated } = await withBrowser('worker', quiet, measureAll);
  const ordinary = await withBrowser('worker', { ...quiet, isolated: false }, measureAll);

  const rows = requests
    .flatMap(([, ...names]) => names)
    .map((name, row) => ({
      name,
      isolated: isolated[row] ?? NaN,
      ordinary: ordinary.figures[row] ?? NaN,
    }));
  const cells = rows.map((row) => [
    row.name,
    ...[row.isolated, row.ordinary].map((time) => String(Number(time.toFixed(time < 1 ? 2 : 0)))),
  ]);
  const table = formatTable(['Figure', 'Isolated page', 'Ordinary page'], cells);
  options.print(`${machine}\n\n${table}`);
  return { machine, rows };
};
