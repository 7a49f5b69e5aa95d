import { ensureModel } from '../../scripts/models/files.ts';
import { type Measure, urlOf, withBrowser } from '../harness/browser.ts';
import type { Suite } from '../harness/suite.ts';
import { formatTable, times as ratio } from '../harness/table.ts';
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
    ratio(time / times.batched),
  ]);
  const lone = `${times.lone.toFixed(3)} ms through the batcher`;
  return [
    formatTable(['Way', 'Requests a second', "The batcher's rate against it"], rows),
    `A lone request takes ${lone}, and ${times.alone.toFixed(3)} ms without it.`,
  ].join('\n\n');
}

export const runBatchingSuite: Suite = async (_, options) => {
  const url = urlOf(await ensureModel('minilm-int8'));
  return withBrowser('batching', options, async (measure: Measure<Request, Times>) => {
    const milliseconds = await measure({ ...options, ...LOAD, url });
    const { requests, tokens, batchSize } = LOAD;
    const load = `${requests} requests of ${tokens} tokens, in batches of ${batchSize}`;
    options.print(`int8 MiniLM, ${load}\n\n${formatTimes(milliseconds)}`);
    return { ...LOAD, milliseconds };
  });
};
