import { MINILM_REPOSITORY } from '../../scripts/models/catalogue.ts';
import { f32 } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { hubFiles, runApp } from './run-app.js';

test('transformers.js gives the same embeddings', async () => {
  const files = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'];
  const sentences = ['A cat sleeps.', 'The committee will meet again on the first of March.'];
  const { ours, theirs } = await runApp({
    app: 'transformers',
    files: await hubFiles('minilm', MINILM_REPOSITORY, files),
    call: 'embed',
    args: [{ model: 'minilm', dtype: 'fp32' }, sentences],
  });
  const named = (rows) => ({ embeddings: f32(rows.flat(), [2, 384]) });
  expectClose(named(ours), named(theirs), SUMMED);
});

test('tensors convert from and to images in the same way', async () => {
  const { ours, theirs } = await runApp({ app: 'images', call: 'convertImages' });
  expect(ours).toEqual(theirs);
});
