// The browser side of the transformers.js suite: a copy of that library on each runtime.
import type * as Transformers from '@huggingface/transformers';

import { PROMPT, speak } from '../../scripts/models/large-catalogue.ts';
import { race } from '../harness/race.ts';
import {
  fetchBytes,
  loadLanewise,
  type Settings,
  startLanewise,
  startOnnxRuntime,
} from '../harness/runtimes.ts';
import type { Duel } from '../harness/speedup.ts';

const NEW_TOKENS = 24;

export interface Request extends Settings {
  dtype: 'fp32' | 'q8';
  /** The URL of each of the model's files. */
  files: Record<string, string>;
  /** The URL of Piper, if the model is one that transcribes what Piper says. */
  voice?: string;
  /**
   * Where activations are rounded, a float's last bit can change a later word, even between the
   * peer's own levels of optimisation.
   */
  sameIn: 'text' | 'first word';
}

export interface Decoding extends Duel {
  /** How often one text calls the runtime. */
  runs: number;
}

interface Session {
  run: (feeds: object) => Promise<{ logits?: { data: unknown } }>;
}

interface OnnxRuntime {
  InferenceSession: { create: (model: Uint8Array, options: object) => Promise<Session> };
}

const spent = { milliseconds: 0, runs: 0 };

/** The same runtime, with its runs added to `spent`. */
function timed(runtime: OnnxRuntime): OnnxRuntime {
  const create = async (model: Uint8Array, options: object) => {
    const session = await runtime.InferenceSession.create(model, options);
    const run = session.run.bind(session);
    session.run = async (feeds) => {
      const start = performance.now();
      const outputs = await run(feeds);
      // We copy a result out only when it is read, and that is the runtime's time too.
      if (outputs.logits && !outputs.logits.data) throw new Error('the logits have no data');
      spent.milliseconds += performance.now() - start;
      spent.runs++;
      return outputs;
    };
    return session;
  };
  return { ...runtime, InferenceSession: { create } };
}

async function importOn(runtime: object, copy: string, { files }: Request) {
  Object.assign(globalThis, { [Symbol.for('onnxruntime')]: timed(runtime as OnnxRuntime) });
  const url = `/node_modules/@huggingface/transformers/dist/transformers.web.js?${copy}`;
  const transformers = (await import(url)) as typeof Transformers;
  Object.assign(transformers.env, {
    allowLocalModels: true,
    allowRemoteModels: false,
    localModelPath: '/',
    useBrowserCache: false,
    useWasmCache: false,
    fetch: (path: string) => fetch(files[path.replace('/model/', '')] ?? path),
  });
  return transformers;
}

/** Loads the model, and gives a function that decodes one text. */
async function decoder(
  { pipeline }: typeof Transformers,
  { dtype }: Request,
  samples: Float32Array | undefined,
): Promise<() => Promise<string>> {
  const options = { dtype, device: 'auto' } as const;
  if (samples) {
    const transcribe = await pipeline('automatic-speech-recognition', 'model', options);
    return async () => (await transcribe(samples, { language: 'en' })).text;
  }
  const generate = await pipeline('text-generation', 'model', options);
  const greedy = { max_new_tokens: NEW_TOKENS, do_sample: false };
  return async () => (await generate(PROMPT, greedy))[0]?.generated_text.slice(PROMPT.length) ?? '';
}

async function record(voice: string, settings: Settings): Promise<Float32Array> {
  const { model, run } = await loadLanewise(await fetchBytes(voice), settings);
  return Float32Array.from(await speak(run).finally(() => model.dispose()));
}

export default async function measure(request: Request): Promise<Decoding> {
  const samples = request.voice === undefined ? undefined : await record(request.voice, request);
  const on = async (runtime: object, copy: string) =>
    decoder(await importOn(runtime, copy, request), request, samples);
  await startLanewise(request);
  const ours = await on(await import('lanewise/onnxruntime'), 'ours');
  const ort = await startOnnxRuntime(request);
  // Left unset, transformers.js would point this at a content delivery network.
  ort.env.wasm.wasmPaths = '/node_modules/onnxruntime-web/dist/';
  const peer = await on(ort, 'peer');

  // Every text of either side must be the first one.
  let first: { text: string; runs: number } | undefined;
  const checked = (decode: () => Promise<string>) => async () => {
    const words = (await decode()).trim().split(' ');
    const text = words.slice(0, request.sameIn === 'text' ? Infinity : 1).join(' ');
    first ??= { text, runs: spent.runs };
    if (!text || text !== first.text)
      throw new Error(`the texts differ: ${first.text} and ${text}`);
  };
  const times = await race(
    { milliseconds: checked(ours), peerMilliseconds: checked(peer) },
    { ...request, clock: () => spent.milliseconds },
  );
  return { ...times, runs: first?.runs ?? 0 };
}
