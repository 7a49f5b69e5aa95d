// The browser side of the batching suite: many short sentences, served in each possible way.
import { type Arrays, mapValues, relativeError } from '../../scripts/models/arrays.ts';
import { sentences } from '../../scripts/models/inputs.ts';
import { race } from '../harness/race.ts';
import {
  fetchBytes,
  LOADERS,
  loadLanewise,
  type Runner,
  runnerOf,
  type Settings,
} from '../harness/runtimes.ts';

export interface Request extends Settings {
  url: string;
  requests: number;
  tokens: number;
  batchSize: number;
}

/** The milliseconds that each way takes for one request. */
export type Times = Record<
  'batched' | 'readyMade' | 'unbatched' | 'lone' | 'alone' | 'peer',
  number
>;

/** The rows of `all`, `size` at a time. */
function inParts(all: Arrays, rows: number, size: number): Arrays[] {
  return Array.from({ length: rows / size }, (_, part) =>
    mapValues(all, ({ dtype, data, shape: [, width = 0] }) => ({
      dtype,
      shape: [size, width],
      data: data.slice(part * size * width, (part + 1) * size * width),
    })),
  );
}

/** Runs the next of the requests each time that it is called. */
function inTurn(run: Runner, requests: readonly Arrays[]): () => Promise<Arrays> {
  let next = 0;
  return () => run(requests[next++ % requests.length] ?? {});
}

export default async function measure(request: Request): Promise<Times> {
  const { url, requests, tokens, batchSize } = request;
  const all = sentences(Array<number>(requests).fill(tokens));
  const singles = inParts(all, requests, 1);
  const readyMade = inParts(all, requests, batchSize);
  const bytes = await fetchBytes(url);

  const { lanewise, model, run: runAlone } = await loadLanewise(bytes, request);
  const batcher = lanewise.createBatcher(model, { maxBatchSize: batchSize });
  const runBatched = runnerOf(lanewise, batcher);

  const batched = () => Promise.all(singles.map(runBatched));
  for (const [index, results] of (await batched()).entries()) {
    const error = relativeError(results, await runAlone(singles[index] ?? {}));
    if (!(error <= 1e-5)) throw new Error(`a batched result is ${error} from its solo result`);
  }
  if (batcher.stats.batches !== requests / batchSize) {
    throw new Error(`the batches were not full: ${JSON.stringify(batcher.stats)}`);
  }

  // The best of short rounds beats the best of long ones, so only rounds of a length are compared.
  const whole = await race(
    {
      batched,
      readyMade: () => Promise.all(readyMade.map(runAlone)),
      unbatched: () => Promise.all(singles.map(runAlone)),
    },
    { seconds: 20 },
  );
  const each = await race({
    lone: inTurn(runBatched, singles),
    alone: inTurn(runAlone, singles),
    peer: inTurn((await LOADERS['onnxruntime-web'](bytes, request)).run, singles),
  });
  return {
    batched: whole.batched / requests,
    readyMade: whole.readyMade / requests,
    unbatched: whole.unbatched / requests,
    ...each,
  };
}
