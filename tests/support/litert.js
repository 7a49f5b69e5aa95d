import { runInPython } from './python.js';

/**
 * Runs a TFLite model on LiteRT's interpreter. Feeds and results are `{ dtype, shape, data }`
 * records, keyed by the names in the signature where there is one, else by tensor names.
 *
 * By default LiteRT delegates to XNNPACK, which alone has MediaPipe's Convolution2DTransposeBias.
 * `referenceKernels` selects the plain loops that define each built-in operator.
 */
export function runLitert(model, feeds, { referenceKernels = false } = {}) {
  return runInPython(referenceKernels ? 'litert-reference' : 'litert', model, feeds);
}
