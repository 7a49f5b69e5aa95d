import { createBatcher } from 'lanewise';

import { expectClose, SUMMED } from '../support/close.js';
import { toTensors } from '../support/lanewise.js';

/** Sends the requests together, checks each against its solo run, and returns the statistics. */
export async function expectSoloResults(model, requests, options, tolerance = SUMMED) {
  const batcher = createBatcher(model, options);
  const results = await Promise.all(requests.map((feeds) => batcher.run(toTensors(feeds))));
  for (const [index, feeds] of requests.entries()) {
    expectClose(results[index], await model.run(toTensors(feeds)), tolerance);
  }
  return batcher.stats;
}

/** The statistics of requests that all shared one run. */
export const oneBatchOf = ({ length }) => ({
  requests: length,
  batches: 1,
  largestBatch: length,
  queued: 0,
});
