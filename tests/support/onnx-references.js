import { InferenceSession, Tensor, env } from 'onnxruntime-web';

import { bytesOf, fromBytes, mapValues } from './arrays.js';
import { runInPython } from './python.js';

env.wasm.numThreads = 1;
env.logLevel = 'fatal';

// Its rewrites change some results, so the reference runs every node as written.
const AS_WRITTEN = { graphOptimizationLevel: 'disabled', logSeverityLevel: 4 };

/** Runs a model on onnxruntime-web. Feeds and results are `{ dtype, shape, data }` records. */
export async function runOnnxRuntime(model, feeds) {
  const [outputs] = await runOnnxRuntimeSteps(model, [{ feeds }]);
  return outputs;
}

/** The same for each `{ feeds }` in turn, on one session. */
export async function runOnnxRuntimeSteps(model, steps) {
  const session = await InferenceSession.create(model, AS_WRITTEN);
  try {
    const runs = [];
    for (const { feeds } of steps) {
      const tensors = mapValues(feeds, ({ dtype, shape, data }) => new Tensor(dtype, data, shape));
      runs.push(mapValues(await session.run(tensors), toRecord));
    }
    return runs;
  } finally {
    await session.release();
  }
}

function toRecord({ type, dims, data }) {
  const shape = [...dims];
  // It gives a Float16Array where the engine has them.
  return type === 'float16'
    ? fromBytes(type, shape, bytesOf({ data }))
    : { dtype: type, shape, data };
}

/** Runs a model on ONNX's own NumPy evaluator, which has the types that onnxruntime-web lacks. */
export const runOnnxEvaluator = (model, feeds) => runInPython('onnx-reference', model, feeds);
