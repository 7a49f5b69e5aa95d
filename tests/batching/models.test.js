import { loadModel } from 'lanewise';

import { CATALOGUE, ocrFeeds } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { sentences } from '../../scripts/models/inputs.ts';
import { i64, mapValues } from '../support/arrays.js';
import { seededRandom } from '../support/random.js';
import { expectSoloResults, oneBatchOf } from './support.js';

const { floats } = seededRandom(6);

// With int8, a range taken over the whole batch would be a thousand times further off than this.
const ROUNDING = { ofLargest: 1e-5 };

test.each(['minilm', 'minilm-int8', 'bert-dynamo', 'bert-torchscript'])(
  '%s is batched with no option',
  async (name) => {
    await using model = await loadModel(await ensureModel(name));
    for (const width of [8, 70]) {
      const requests = [[width], [5, 3], [7], [2, 8, 4]].map((rows) => sentences(rows, width));
      expect(await expectSoloResults(model, requests, {}, ROUNDING)).toEqual(oneBatchOf(requests));
    }
  },
);

test.each([
  ['ocr-direction', [48, 192]],
  ['ocr-recognition', [48, 96]],
  ['ocr-detection', [64, 64]],
])('the CNN %s is batched with no option', async (name, size) => {
  await using model = await loadModel(await ensureModel(name));
  const requests = [ocrFeeds(1, size), ocrFeeds(2, size, 2), { x: floats([1, 3, ...size]) }];
  expect(await expectSoloResults(model, requests)).toEqual(oneBatchOf(requests));
});

test.each([
  ['named axes', { batchAxes: { input: 0, state: 1, sr: null, output: 0, stateN: 1 } }],
  ['no option', {}],
])('Silero is batched with %s, by sample rate', async (_, options) => {
  await using model = await loadModel(await ensureModel('silero-vad'));
  const frame = (rows, rate) => ({
    input: floats([rows, (rate / 8000) * 256]),
    state: floats([2, rows, 128]),
    sr: i64(rate),
  });
  const requests = [frame(1, 16000), frame(1, 8000), frame(2, 16000), frame(1, 8000)];
  const stats = await expectSoloResults(model, requests, options);
  expect(stats).toEqual({ requests: 4, batches: 2, largestBatch: 2, queued: 0 });
});

test('a model with a fixed batch of 1 runs one by one', async () => {
  await using model = await loadModel(await ensureModel('face-detection'));
  const feeds = CATALOGUE['face-detection'].feeds();
  const requests = [feeds, mapValues(feeds, ({ shape }) => floats(shape))];
  expect(await expectSoloResults(model, requests)).toMatchObject({
    batches: 2,
    reason: expect.stringMatching('fixed batch size'),
  });
});
