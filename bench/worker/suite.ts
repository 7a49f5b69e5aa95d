import { ensureModel } from '../../scripts/models/files.ts';
import { type Measure, urlOf, withBrowser } from '../harness/browser.ts';
import type { Suite } from '../harness/suite.ts';
import { formatTable } from '../harness/table.ts';
import type { Request, SourceKind } from './measure.ts';

/** A long task comes only in some loads, so the main thread is watched on this many pages. */
const WATCHED_PAGES = 5;

interface Trial {
  request: Request;
  /** Of the figures that the request gives. Each is the worst of its pages. */
  names: string[];
  pages: number;
}

function trialsFor(url: string): Trial[] {
  const watch = (what: string, request: Request, pages = WATCHED_PAGES): Trial => ({
    request,
    names: [`${what}: tasks over 50 ms`, `${what}: longest wait, ms`],
    pages,
  });
  const load = (source: SourceKind) =>
    watch(`From ${source}`, { measure: 'stall', url, source, worker: true });
  return [
    { request: { measure: 'round trip' }, names: ['Round trip, ms'], pages: 1 },
    ...(['URL', 'Blob', 'bytes', 'Response'] as const).map(load),
    watch('A fetch alone', { measure: 'unread response', url }),
    watch('With no worker', { measure: 'stall', url, source: 'URL', worker: false }, 1),
    {
      request: { measure: 'abort', url },
      names: ['Abort to rejection, ms', 'Abort to a free worker, ms'],
      pages: 1,
    },
  ];
}

async function worstOf({ request, pages }: Trial, measure: Measure<Request, number[]>) {
  let worst: number[] = [];
  for (let page = 0; page < pages; page++) {
    worst = (await measure(request)).map((figure, index) => Math.max(figure, worst[index] ?? 0));
  }
  return worst;
}

export const runWorkerSuite: Suite = async (_, options) => {
  const trials = trialsFor(urlOf(await ensureModel('resnet-50')));
  const measureAll = async (measure: Measure<Request, number[]>) => {
    const figures: number[] = [];
    for (const trial of trials) figures.push(...(await worstOf(trial, measure)));
    return { figures };
  };
  // A worker takes as many threads as its page allows, which the usual heading would not say.
  const quiet = { ...options, print: () => undefined };
  const { machine, figures: isolated } = await withBrowser('worker', quiet, measureAll);
  const ordinary = await withBrowser('worker', { ...quiet, isolated: false }, measureAll);

  const rows = trials
    .flatMap(({ names }) => names)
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
