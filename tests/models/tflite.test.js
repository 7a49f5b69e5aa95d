// Public TFLite models on real inputs, against LiteRT's interpreter as it runs by default.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { SHARED_MODELS } from '../../scripts/models/files.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { array, sizeOf } from '../support/arrays.js';
import { EXACT, expectClose, WHOLE_MODEL } from '../support/close.js';
import { runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { runLitert, runLitertSteps } from '../support/litert.js';
import { expectSteps } from '../support/tflite-operator.js';
import { cepstra, digits, photographs, spectra } from './samples.js';

const LOWEST = { uint8: 0, int8: -128 };

/** The first of `reals` as one item for an input, quantised if that is. */
function feedFor({ dtype, shape: declared, quantization }, reals) {
  const shape = declared.map((length) => length ?? 1);
  const stored = (real) => {
    if (!quantization) return real;
    const step = Math.round(real / quantization.scale) + quantization.zeroPoint;
    return Math.min(Math.max(step, LOWEST[dtype]), LOWEST[dtype] + 255);
  };
  return array(dtype, reals.slice(0, sizeOf(shape)).map(stored), shape);
}

/** A run for each of the samples that suit the model's first input. */
async function stepsFor(bytes, samplesFor) {
  const inputs = await withModel(bytes, (model) => model.inputs);
  return samplesFor(inputs[0].shape).map((reals) => ({
    feeds: Object.fromEntries(inputs.map((input) => [input.name, feedFor(input, reals)])),
  }));
}

const pictures = (range) => (shape) => photographs(shape[1], shape[2], range);
const speech = () => [0, 2, 3, 7].map(cepstra);

const closeBy = (tolerance) => (bytes, steps) =>
  expectSteps(bytes, steps, { tolerance, referenceKernels: false });

const topClass = ({ data }) => data.indexOf(Math.max(...data));

async function sameTopClass(bytes, steps) {
  const expected = await runLitertSteps(bytes, steps);
  const actual = await withModel(bytes, async (model) => {
    const runs = [];
    for (const { feeds } of steps) runs.push(await model.run(toTensors(feeds)));
    return runs;
  });
  const classesIn = (runs) => runs.flatMap(Object.values).map(topClass);
  expect(classesIn(actual)).toEqual(classesIn(expected));
  // A model that says the same of everything would prove little.
  expect(new Set(classesIn(expected)).size).toBeGreaterThan(1);
}

describe('the shared models', () => {
  for (const [name, samplesFor, compare] of [
    ['mobilenet_v2_1.0_224_quant', pictures([-1, 1]), sameTopClass],
    ['tf2_mobilenet_v2_1.0_224_ptq', pictures([-1, 1]), sameTopClass],
    ['vww_96_int8', pictures([0, 1]), sameTopClass],
    ['pretrainedResnet_large_int8', pictures([0, 255]), sameTopClass],
    ['split_concat', pictures([-1, 1]), closeBy(EXACT)],
    ['kws_ref_model', speech, sameTopClass],
    ['kws_ref_model_float32', speech, closeBy(WHOLE_MODEL)],
    // These three keep their state over the ten runs.
    ['trained_lstm', digits, closeBy(WHOLE_MODEL)],
    ['keras_lstm_mnist_ptq', digits, sameTopClass],
    ['dtln_noise_suppression', () => spectra(3, 10, 128), closeBy({ steps: 1 })],
  ]) {
    const path = join(SHARED_MODELS, `${name}.tflite`);
    if (!existsSync(path)) {
      test.skip(`${name} is skipped: set LANEWISE_MODELS to a folder that has it`, () => {});
      continue;
    }
    test(`${name} matches LiteRT`, async () => {
      const bytes = readFileSync(path);
      await compare(bytes, await stepsFor(bytes, samplesFor));
    });
  }
});

describe.each(['selfie_segmentation', 'face_detection', 'hands', 'pose'])(
  'MediaPipe %s',
  (name) => {
    const folder = fromRoot('node_modules/@mediapipe', name);
    const files = readdirSync(folder).filter((file) => file.endsWith('.tflite'));
    const range = name === 'face_detection' ? [-1, 1] : [0, 1];

    test.each(files)('%s matches LiteRT', async (file) => {
      const bytes = readFileSync(join(folder, file));
      const [{ feeds }] = await stepsFor(bytes, pictures(range));
      expectClose(await runLanewise(bytes, feeds), await runLitert(bytes, feeds), WHOLE_MODEL);
    });
  },
);
