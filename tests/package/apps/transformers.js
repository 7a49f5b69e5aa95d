// An application of transformers.js that knows nothing of Lanewise.
import { env, pipeline } from '@huggingface/transformers';

Object.assign(env, {
  allowLocalModels: true,
  allowRemoteModels: false,
  localModelPath: '/models/',
  useBrowserCache: false,
  useWasmCache: false,
});
Object.assign(env.backends.onnx.wasm, { wasmPaths: '/', numThreads: 1 });

async function withPipeline(task, { model, dtype }, use) {
  const run = await pipeline(task, model, { dtype });
  try {
    return await use(run);
  } finally {
    await run.dispose();
  }
}

export const embed = (choice, sentences) =>
  withPipeline('feature-extraction', choice, async (run) =>
    (await run(sentences, { pooling: 'mean', normalize: true })).tolist(),
  );

export const transcribe = (choice, samples) =>
  withPipeline('automatic-speech-recognition', choice, async (run) => {
    const { text } = await run(Float32Array.from(samples), { language: 'en' });
    return text;
  });

export const continueText = (choice, prompt, tokens) =>
  withPipeline('text-generation', choice, async (run) => {
    const [{ generated_text }] = await run(prompt, { max_new_tokens: tokens, do_sample: false });
    return generated_text;
  });
