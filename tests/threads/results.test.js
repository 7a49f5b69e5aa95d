import fc from 'fast-check';

import { CATALOGUE, TESTED_MODELS } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { testWithShared } from '../models/reference.js';
import { runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { relu, weightedLayers } from '../support/layers.js';
import { onnxModel } from '../support/onnx-model.js';
import { outputsOf, recipes } from '../support/random-graphs.js';
import { seededRandom } from '../support/random.js';
import { expectSameOnAnyThreads } from './support.js';

const expectSameRuns = (source, feeds) =>
  withModel(source, (model) => expectSameOnAnyThreads(() => model.run(toTensors(feeds))));

const expectSameOfModel = async (name) =>
  expectSameRuns(await ensureModel(name), CATALOGUE[name].feeds());

test.each([...TESTED_MODELS, 'minilm-int8'])(
  '%s gives the same bits on any number of threads',
  expectSameOfModel,
);

testWithShared('so does mobilenet-v2-int8 (needs LANEWISE_MODELS)', () =>
  expectSameOfModel('mobilenet-v2-int8'),
);

test('so do random graphs, with their weights packed on as many', async () => {
  const sides = fc.constantFrom(14, 18, 26);
  const property = fc.asyncProperty(recipes, sides, fc.nat(), async (recipe, side, seed) => {
    const random = seededRandom(seed);
    const feeds = { x: random.floats([2, side, side, side]) };
    const bytes = onnxModel(feeds, outputsOf(recipe, random, side));
    await expectSameOnAnyThreads(() => runLanewise(bytes, feeds));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

// Winograd shares whole blocks of a large image, and the steps of each block of a small one.
describe.each([7, 14, 28, 56])('so does a 3x3 convolution of side %i', (side) => {
  test.each([0.5, Infinity])('whose last input is %d', async (last) => {
    const random = seededRandom(side);
    const x = random.floats([1, 64, side, side]);
    x.data[x.data.length - 1] = last;
    const y = relu(weightedLayers(random).conv('x', 64, 70));
    await expectSameRuns(onnxModel({ x }, { y }), { x });
  });
});

test.each([1, 2, 8, 50])('so does a product of %i rows', async (rows) => {
  const random = seededRandom(rows);
  const x = random.floats([rows, 500]);
  const y = weightedLayers(random).linear('x', 500, 777);
  await expectSameRuns(onnxModel({ x }, { y }), { x });
});
