import { runStepsInPython } from './python.js';

/**
 * Runs a TFLite model on LiteRT's interpreter. Feeds and results are `{ dtype, shape, data }`
 * records, keyed by the names in the signature where there is one, else by tensor names.
 *
 * By default LiteRT delegates to XNNPACK, which alone has MediaPipe's Convolution2DTransposeBias.
 * `referenceKernels` selects the plain loops that define each built-in operator.
 */
export async function runLitert(model, feeds, options) {
  const [outputs] = await runLitertSteps(model, [{ feeds }], options);
  return outputs;
}

/** The same for each `{ feeds, signature }` in turn, on one interpreter, which keeps its state. */
export function runLitertSteps(model, steps, { referenceKernels = false } = {}) {
  return runStepsInPython(referenceKernels ? 'litert-reference' : 'litert', model, steps);
}
