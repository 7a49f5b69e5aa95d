import { readFileSync } from 'node:fs';

import { Tokenizer } from '@huggingface/tokenizers';

import { MINILM_REPOSITORY } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { ensureHubFile } from '../../scripts/models/hub.ts';
import { i64, sequence } from '../support/arrays.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { failureOn, rowsOf, textOf, useSite } from './site.js';

const visit = useSite();

const QUESTION = 'Which pet is having a nap?';
const ANSWER = 'The cat sleeps on the <b>warm</b> windowsill.';
const OTHERS = sequence(9, (index) => `Train ${index} is late again.`);

/** By onnxruntime-web, on the sentence alone and unpadded. */
async function referenceVector(sentence) {
  const vocabulary = readFileSync(await ensureHubFile(MINILM_REPOSITORY, 'tokenizer.json'), 'utf8');
  const { ids } = new Tokenizer(JSON.parse(vocabulary), {}).encode(sentence);
  const row = (valueOf) => i64(ids.map(valueOf), [1, ids.length]);
  const feeds = {
    input_ids: row((id) => id),
    attention_mask: row(() => 1),
    token_type_ids: row(() => 0),
  };
  const model = new Uint8Array(readFileSync(await ensureModel('minilm-int8')));
  const { data } = (await runOnnxRuntime(model, feeds)).last_hidden_state;
  const sum = sequence(384, (at) =>
    ids.reduce((total, _, token) => total + data[384 * token + at], 0),
  );
  return sum.map((value) => value / Math.hypot(...sum));
}

test('it ranks pasted text as another runtime would, in batches, in a worker', async () => {
  const page = await visit('search');
  await textOf(page, '#query-note', 'Ranked 40 sentences');
  await page.getByRole('button', { name: 'life under the sea' }).click();
  await textOf(page, '#matches li:first-child', /reefs|whales|trenches|octopus/);
  expect(page.workers()).toHaveLength(1);

  await page.getByRole('radio', { name: '4' }).check();
  await page.fill('#query', QUESTION);
  await page.fill('#text', `${OTHERS.join(' ')}\n${ANSWER}`);
  await textOf(page, '#query-note', 'Ranked 10 sentences');
  // The answer is longer, and so has a batch of its own.
  expect(await page.locator('#batches li').allTextContents()).toEqual(['4', '4', '1', '1']);
  expect(await page.textContent('#batch-count')).toBe('4');

  const [[best, similarity], [, runnerUp]] = await rowsOf(page, 'matches');
  const [question, answer] = [await referenceVector(QUESTION), await referenceVector(ANSWER)];
  const expected = question.reduce((sum, value, at) => sum + value * answer[at], 0);
  expect(best).toBe(ANSWER);
  // The int8 model's own rounding, as in the model catalogue.
  expect(Math.abs(similarity - expected)).toBeLessThan(0.05);
  expect(Number(runnerUp)).toBeLessThan(expected - 0.1);

  await page.fill('#text', ' ');
  await textOf(page, '#query-note', 'once there is a question');
  expect(await rowsOf(page, 'matches')).toEqual([]);
});

test('it shows progress, says that a download failed, and can try again', async () => {
  const { promise: held, resolve } = Promise.withResolvers();
  const page = await visit('search', {
    before: (page) => page.route('**/*.onnx', resolve, { times: 1 }),
  });
  const request = await held;
  await page.getByRole('progressbar', { name: 'Loading MiniLM' }).waitFor();
  await request.fulfill({ status: 503, headers: { 'Access-Control-Allow-Origin': '*' } });
  expect(await failureOn(page)).toMatch(/could not load .*model_quantized\.onnx.*503/);

  await page.getByRole('button', { name: 'Try again' }).click();
  await textOf(page, '#matches li:first-child', /rice|vegetables|pasta/);
});
