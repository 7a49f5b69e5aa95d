import { ensureModel } from '../../scripts/models/files.ts';
import { PIPER_SAMPLE_RATE, piperFeeds } from '../../scripts/models/large-catalogue.ts';
import { runPeer } from '../models/reference.js';
import { hubFiles, runApp } from '../package/run-app.js';
import { sequence } from '../support/arrays.js';

const WHISPER = {
  name: 'Xenova/whisper-tiny',
  revision: '5332fcc35e32a33b86612b9a57a89be7906102b1',
};
const GPT2 = {
  name: 'distilbert/distilgpt2',
  revision: '2290a62682d06624634c1f46a6ad5be0f47f38aa',
};
const SETTINGS = ['config', 'generation_config', 'tokenizer', 'tokenizer_config'].map(
  (name) => `${name}.json`,
);

/** Piper's voice, interpolated to the rate that Whisper hears. */
async function speak(phonemes) {
  const { data } = (await runPeer('piper', piperFeeds(phonemes))).output;
  const step = PIPER_SAMPLE_RATE / 16000;
  return sequence(Math.floor((data.length - 1) / step), (index) => {
    const [at, fraction] = [Math.floor(index * step), (index * step) % 1];
    return (1 - fraction) * data[at] + fraction * data[at + 1];
  });
}

test.each([
  ['fp32', ''],
  ['q8', '_quantized'],
])('transformers.js gives the same transcript in %s', async (dtype, suffix) => {
  const models = ['encoder_model', 'decoder_model_merged'].map((it) => `onnx/${it}${suffix}.onnx`);
  const samples = await speak('ðə wˈɛðɚ ɪz vˈɛɹi nˈaɪs tədˈeɪ, sˌoʊ wiː wɪl wˈɔːk tə ðə ɹˈɪvɚ.');
  const { ours, theirs } = await runApp({
    app: 'transformers',
    files: await hubFiles('whisper', WHISPER, [...SETTINGS, 'preprocessor_config.json', ...models]),
    call: 'transcribe',
    args: [{ model: 'whisper', dtype }, samples],
  });
  expect(theirs).toMatch(/weather is very nice today/i);
  expect(ours).toBe(theirs);
});

test.each(['gpt2-dynamo', 'gpt2-torchscript'])(
  'transformers.js gives the same greedy text from %s',
  async (name) => {
    const prompt = 'The history of the city begins with the Romans, who built';
    const { ours, theirs } = await runApp({
      app: 'transformers',
      files: {
        ...(await hubFiles('gpt2', GPT2, SETTINGS)),
        'models/gpt2/onnx/model.onnx': await ensureModel(name),
      },
      call: 'continueText',
      args: [{ model: 'gpt2', dtype: 'fp32' }, prompt, 32],
    });
    expect(theirs.split(/\s+/).length).toBeGreaterThan(20);
    expect(ours).toBe(theirs);
  },
);
