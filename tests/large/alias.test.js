import { ensureModel } from '../../scripts/models/files.ts';
import {
  GPT2_REPOSITORY,
  PROMPT,
  SETTINGS_FILES,
  speak,
  WHISPER_REPOSITORY,
  whisperFiles,
} from '../../scripts/models/large-catalogue.ts';
import { runPeer } from '../models/reference.js';
import { hubFiles, runApp } from '../package/run-app.js';

test.each(['fp32', 'q8'])('transformers.js gives the same transcript in %s', async (dtype) => {
  const { ours, theirs } = await runApp({
    app: 'transformers',
    files: await hubFiles('whisper', WHISPER_REPOSITORY, whisperFiles(dtype)),
    call: 'transcribe',
    args: [{ model: 'whisper', dtype }, await speak((feeds) => runPeer('piper', feeds))],
  });
  expect(theirs).toMatch(/weather is very nice today/i);
  expect(ours).toBe(theirs);
});

test.each(['gpt2-dynamo', 'gpt2-torchscript'])(
  'transformers.js gives the same greedy text from %s',
  async (name) => {
    const { ours, theirs } = await runApp({
      app: 'transformers',
      files: {
        ...(await hubFiles('gpt2', GPT2_REPOSITORY, SETTINGS_FILES)),
        'models/gpt2/onnx/model.onnx': await ensureModel(name),
      },
      call: 'continueText',
      args: [{ model: 'gpt2', dtype: 'fp32' }, PROMPT, 32],
    });
    expect(theirs.split(/\s+/).length).toBeGreaterThan(20);
    expect(ours).toBe(theirs);
  },
);
