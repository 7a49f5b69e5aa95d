import { runtimeInfo } from 'lanewise';

import { ocrFeeds } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { sentences } from '../../scripts/models/inputs.ts';
import { expectClose, WHOLE_MODEL } from '../support/close.js';
import { toTensors, withModel } from '../support/lanewise.js';
import { runPeer } from './reference.js';

const BERT_FEEDS = [sentences([5]), sentences([37, 2, 20]), sentences([9, 11])];

test.each([
  ['minilm', [sentences([8]), sentences([128, 90, 17, 128]), sentences([29], 33)]],
  ['bert-dynamo', BERT_FEEDS],
  ['bert-torchscript', BERT_FEEDS],
  ['ocr-recognition', [ocrFeeds(1, [48, 96]), ocrFeeds(1, [48, 203], 2)]],
])('one loaded %s runs each shape in turn, and packs no weight again', async (name, turns) => {
  const packedBeforeLoad = runtimeInfo().packedWeights;
  await withModel(await ensureModel(name), async (model) => {
    const packedAtLoad = runtimeInfo().packedWeights;
    expect(packedAtLoad).toBeGreaterThan(packedBeforeLoad);

    for (const feeds of turns) {
      expectClose(await model.run(toTensors(feeds)), await runPeer(name, feeds), WHOLE_MODEL);
      expect(runtimeInfo().packedWeights).toBe(packedAtLoad);
    }
  });
});
