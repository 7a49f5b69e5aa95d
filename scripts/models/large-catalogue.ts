// Models that take too long for every test run. This file also runs in the browser.
import type { Arrays, PlainTensor } from './arrays.ts';
import type { CatalogueEntry, HubRepository } from './catalogue.ts';
import { image, portrait, uniform } from './inputs.ts';

const PIPER_REPOSITORY: HubRepository = {
  name: 'rhasspy/piper-voices',
  revision: '787e2bde51f316fdd6727dbe37b765f37c766413',
};

const KOKORO_REPOSITORY: HubRepository = {
  name: 'onnx-community/Kokoro-82M-v1.0-ONNX',
  revision: '1939ad2a8e416c0acfeecc08a694d14ef25f2231',
};

export const WHISPER_REPOSITORY: HubRepository = {
  name: 'Xenova/whisper-tiny',
  revision: '5332fcc35e32a33b86612b9a57a89be7906102b1',
};

export const GPT2_REPOSITORY: HubRepository = {
  name: 'distilbert/distilgpt2',
  revision: '2290a62682d06624634c1f46a6ad5be0f47f38aa',
};

/** What transformers.js reads beside a language model. */
export const SETTINGS_FILES = ['config', 'generation_config', 'tokenizer', 'tokenizer_config'].map(
  (name) => `${name}.json`,
);

/** All that transformers.js reads of Whisper. */
export function whisperFiles(dtype: 'fp32' | 'q8'): string[] {
  const suffix = dtype === 'q8' ? '_quantized' : '';
  const models = ['encoder_model', 'decoder_model_merged'].map((it) => `onnx/${it}${suffix}.onnx`);
  return [...SETTINGS_FILES, 'preprocessor_config.json', ...models];
}

export const PROMPT = 'The history of the city begins with the Romans, who built';

function integers(values: readonly number[], shape = [1, values.length]): PlainTensor {
  return { dtype: 'int64', shape, data: BigInt64Array.from(values, BigInt) };
}

function floats(values: readonly number[]): PlainTensor {
  return { dtype: 'float32', shape: [values.length], data: Float32Array.from(values) };
}

function noise(shape: readonly number[], amplitude: number): PlainTensor {
  const data = (uniform(...shape).data as Float32Array).map((value) => value * amplitude);
  return { dtype: 'float32', shape, data };
}

/** Keys and values for each layer, no two alike. */
function cache(layers: number, heads: number, length: number, part = ''): Arrays {
  const shape = [1, heads, length, 64];
  const entries = Array.from({ length: 2 * layers }, (_, index) => {
    const name = `past_key_values.${index >> 1}.${part}${index % 2 ? 'value' : 'key'}`;
    return [name, noise(shape, (-0.9) ** index)] as const;
  });
  return Object.fromEntries(entries);
}

/** A step of GPT-2 that takes these tokens after `past` others. */
function gpt2Feeds(tokens: readonly number[], past: number): Arrays {
  return {
    input_ids: integers(tokens),
    attention_mask: integers(Array<number>(past + tokens.length).fill(1)),
    position_ids: integers(tokens.map((_, index) => past + index)),
    ...cache(6, 12, past),
  };
}

/** Piper's symbols in the order of their ids: a pause, the start, the end, and then phonemes. */
const PIPER_SYMBOLS =
  "_^$ !'(),-.:;?abcdefhijklmnopqrstuvwxyzæçðøħŋœǀǁǂǃɐɑɒɓɔɕɖɗɘəɚɛɜɞɟɠɡɢɣɤɥɦɧɨɪɫɬɭɮɯɰɱɲɳɴɵɶɸɹɺɻɽɾʀʁʂʃʄʈʉʊʋʌʍʎʏʐʑʒʔʕʘʙʛʜʝʟʡʢʲˈˌː";

const PIPER_SAMPLE_RATE = 22050;

function piperFeeds(phonemes: string): Arrays {
  const ids = Array.from(`${Array.from(`^${phonemes}`).join('_')}_$`, (symbol) =>
    PIPER_SYMBOLS.indexOf(symbol),
  );
  return {
    input: integers(ids),
    input_lengths: integers([ids.length], [1]),
    // The first and the last scale the noise that the model draws.
    scales: floats([0, 1, 0]),
  };
}

/** Has Piper say a sentence about the weather, and interpolates it to the rate that Whisper hears. */
export async function speak(runPiper: (feeds: Arrays) => Promise<Arrays>): Promise<number[]> {
  const phonemes = 'ðə wˈɛðɚ ɪz vˈɛɹi nˈaɪs tədˈeɪ, sˌoʊ wiː wɪl wˈɔːk tə ðə ɹˈɪvɚ.';
  const samples = (await runPiper(piperFeeds(phonemes))).output?.data ?? [];
  const step = PIPER_SAMPLE_RATE / 16000;
  return Array.from({ length: (samples.length - 1) / step }, (_, index) => {
    const [at, fraction] = [Math.floor(index * step), (index * step) % 1];
    return (1 - fraction) * Number(samples[at]) + fraction * Number(samples[at + 1]);
  });
}

function kokoroFeeds(): Arrays {
  return {
    // The phonemes of "Hello."
    input_ids: integers([0, 50, 83, 54, 156, 57, 135, 4, 0]),
    // A voice is a vector like this one.
    style: noise([1, 256], 0.1),
    speed: floats([1]),
  };
}

function exported(feeds: () => Arrays): CatalogueEntry {
  return { source: { from: 'export_large.py' }, peer: 'onnxruntime-web', feeds };
}

function published(repository: HubRepository, file: string, feeds: () => Arrays): CatalogueEntry {
  return { source: { from: 'hub', repository, file }, peer: 'onnxruntime-web', feeds };
}

const photo = (size: [number, number]) =>
  exported(() => ({ pixel_values: image(portrait, { size, layout: 'NCHW', range: [-1, 1] }) }));

const whisperEncoder = exported(() => ({ input_features: uniform(1, 80, 3000) }));
const whisperDecoder = exported(() => ({
  input_ids: integers([2425]),
  ...cache(4, 6, 20, 'decoder.'),
  ...cache(4, 6, 1500, 'encoder.'),
}));
const gpt2 = exported(() => gpt2Feeds([464], 64));

export const LARGE_CATALOGUE = {
  'whisper-encoder-dynamo': whisperEncoder,
  'whisper-encoder-torchscript': whisperEncoder,
  'whisper-decoder-dynamo': whisperDecoder,
  'whisper-decoder-torchscript': whisperDecoder,
  'gpt2-dynamo': gpt2,
  'gpt2-torchscript': gpt2,
  'vit-dynamo': photo([224, 224]),
  'vit-torchscript': photo([224, 224]),
  'detr-dynamo': photo([320, 416]),
  'detr-torchscript': photo([320, 416]),
  piper: published(PIPER_REPOSITORY, 'en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx', () =>
    piperFeeds('həlˈoʊ wˈɜːld.'),
  ),
  // Its waveform follows rounding error, so tests/large/kokoro.test.js checks it in stretches.
  kokoro: {
    ...published(KOKORO_REPOSITORY, 'onnx/model.onnx', kokoroFeeds),
    tolerance: 'length only',
  },
} satisfies Record<string, CatalogueEntry>;

export const LARGE_MODELS = Object.keys(LARGE_CATALOGUE) as (keyof typeof LARGE_CATALOGUE)[];
