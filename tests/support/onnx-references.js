import { InferenceSession, Tensor, env } from 'onnxruntime-web';

import { mapValues } from './arrays.js';
import { runInPython } from './python.js';

env.wasm.numThreads = 1;
env.logLevel = 'fatal';

// Its rewrites change some results, so the reference runs every node as written.
const AS_WRITTEN = { graphOptimizationLevel: 'disabled', logSeverityLevel: 4 };

/** Runs a model on onnxruntime-web. Feeds and results are `{ dtype, shape, data }` records. */
export async function runOnnxRuntime(model, feeds) {
  const session = await InferenceSession.create(model, AS_WRITTEN);
  try {
    const tensors = mapValues(feeds, ({ dtype, shape, data }) => new Tensor(dtype, data, shape));
    const results = await session.run(tensors);
    return mapValues(results, ({ type, dims, data }) => ({ dtype: type, shape: [...dims], data }));
  } finally {
    await session.release();
  }
}

/** Runs a model on ONNX's own NumPy evaluator, which has the types that onnxruntime-web lacks. */
export const runOnnxEvaluator = (model, feeds) => runInPython('onnx-reference', model, feeds);
