import { ensureModel } from '../../scripts/models/files.ts';
import { sentences } from '../../scripts/models/inputs.ts';
import { expectSoloResults, oneBatchOf } from '../batching/support.js';
import { withModel } from '../support/lanewise.js';
import { useThreads } from './support.js';

// The int8 model has a range for each request, which a thread's share of the rows cuts across.
test.each(['minilm', 'minilm-int8'])(
  'on threads, a batch of %s gives the solo results',
  async (name) => {
    await useThreads(3);
    const requests = [[30], [5, 3], [7], [2, 8, 4]].map((rows) => sentences(rows, 30));
    await withModel(await ensureModel(name), async (model) => {
      const stats = await expectSoloResults(model, requests, {}, { ofLargest: 1e-5 });
      expect(stats).toEqual(oneBatchOf(requests));
    });
  },
);
