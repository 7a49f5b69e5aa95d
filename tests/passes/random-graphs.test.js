// Passes meet in combinations that no single case foresees.

import fc from 'fast-check';

import { expectClose } from '../support/close.js';
import { runLanewise } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { outputsOf, recipes } from '../support/random-graphs.js';
import { seededRandom } from '../support/random.js';

const SIDE = 6;
const SHAPE = [2, SIDE, SIDE, SIDE];

test.each([
  ['fixed', SHAPE, 1],
  ['dynamic', ['batch', SIDE, 'height', 'width'], 2],
])(
  'random graphs of %s shape agree with the passes on, off, and on onnxruntime',
  async (_, shape, seed) => {
    const property = fc.asyncProperty(recipes, fc.nat(), async (recipe, weightSeed) => {
      const random = seededRandom(weightSeed);
      const feeds = { x: random.floats(SHAPE) };
      const bytes = onnxModel({ x: { dtype: 'float32', shape } }, outputsOf(recipe, random, SIDE));
      const expected = await runOnnxRuntime(bytes, feeds);
      for (const optimize of [false, true]) {
        expectClose(await runLanewise(bytes, feeds, { optimize }), expected, {
          ofLargest: 1e-4,
          absolute: 1e-5,
        });
      }
    });
    await fc.assert(property, { seed, numRuns: 150 });
  },
);
