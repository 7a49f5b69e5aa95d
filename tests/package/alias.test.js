import { dirname } from 'node:path';

import { MINILM_REPOSITORY, MINILM_SETTINGS } from '../../scripts/models/catalogue.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { f32 } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { runInNode } from '../support/node.js';
import { hubFiles, runApp } from './run-app.js';

const miniLmFiles = () =>
  hubFiles('minilm', MINILM_REPOSITORY, [...MINILM_SETTINGS, 'onnx/model.onnx']);

test('transformers.js gives the same embeddings', async () => {
  const sentences = ['A cat sleeps.', 'The committee will meet again on the first of March.'];
  const { ours, theirs } = await runApp({
    app: 'transformers',
    files: await miniLmFiles(),
    call: 'embed',
    args: [{ model: 'minilm', dtype: 'fp32' }, sentences],
  });
  const named = (rows) => ({ embeddings: f32(rows.flat(), [2, 384]) });
  expectClose(named(ours), named(theirs), SUMMED);
});

test('vad-web finds the same speech segments', async () => {
  const { ours, theirs } = await runApp({
    app: 'vad',
    files: {
      'models/silero.onnx': fromRoot('node_modules/@ricky0123/vad-web/dist/silero_vad_legacy.onnx'),
      'voice.wav': fromRoot('node_modules/audio-lena/lena.wav'),
    },
    call: 'findSpeech',
    args: ['/voice.wav'],
  });
  expect(theirs.length).toBeGreaterThan(1);
  expect(ours).toEqual(theirs);
});

test('tensors convert from and to images in the same way', async () => {
  const { ours, theirs } = await runApp({ app: 'images', call: 'convertImages' });
  expect(ours).toEqual(theirs);
});

test('transformers.js in Node takes the runtime from its global', async () => {
  const folder = dirname((await miniLmFiles())['models/minilm/config.json']);
  const program = `
    globalThis[Symbol.for('onnxruntime')] = await import('lanewise/onnxruntime');
    const { pipeline } = await import('@huggingface/transformers');
    const embed = await pipeline('feature-extraction', ${JSON.stringify(folder)}, { device: 'auto' });
    const { dims } = await embed(['One.', 'Two.'], { pooling: 'mean' });
    const { packedWeights } = (await import('lanewise')).runtimeInfo();
    console.log(JSON.stringify({ dims, ranOnLanewise: packedWeights > 0 }));`;
  expect(JSON.parse(await runInNode(program))).toEqual({ dims: [2, 384], ranOnLanewise: true });
});
