import { bool, f32, sequence } from '../support/arrays.js';
import { runLanewise, toTensors, withModel } from '../support/lanewise.js';
import { nodeModel, real } from './peer.js';

const COUNT = 20_000;
const seed = real(3);
const filled = (value) => f32(Array(COUNT).fill(value));
const meanOf = (values) => values.reduce((sum, value) => sum + value) / values.length;

async function draw(...node) {
  const { bytes, feeds } = nodeModel(...node);
  return [...(await runLanewise(bytes, feeds)).y0.data];
}

test.each([
  ['RandomUniform', [], { shape: [COUNT], low: real(1), high: real(4) }, 2.5, 0.75],
  ['RandomUniformLike', [filled(0)], {}, 0.5, 1 / 12],
  ['RandomNormal', [], { shape: [COUNT], mean: real(-2), scale: real(0.5) }, -2, 0.25],
  ['RandomNormalLike', [filled(0)], {}, 0, 1],
  ['Bernoulli', [filled(0.2)], {}, 0.2, 0.16],
  ['Multinomial', [f32([0, -Infinity, Math.log(3)], [1, 3])], { sample_size: COUNT }, 1.5, 0.75],
  ['Dropout', [filled(1), f32(0.2), bool(1)], { seed: 3 }, 1, 0.25],
])('%s has the right mean and variance', async (type, operands, attributes, mean, variance) => {
  const values = await draw(type, operands, { seed, ...attributes });
  expect(values).toHaveLength(COUNT);
  expect(meanOf(values)).toBeCloseTo(mean, 1);
  expect(meanOf(values.map((value) => (value - mean) ** 2)) / variance).toBeCloseTo(1, 1);
});

test('each run draws new numbers, however few', () =>
  withModel(nodeModel('RandomNormal', [], { shape: [2], seed }).bytes, async (model) => {
    const [first, second] = await Promise.all(sequence(2, () => model.run(toTensors({}))));
    expect(first.y0.data).not.toEqual(second.y0.data);
  }));

test('only a seed repeats the numbers in another load', async () => {
  const twice = (attributes) =>
    Promise.all(sequence(2, () => draw('RandomUniform', [], { shape: [4], ...attributes })));
  const [seeded, again] = await twice({ seed });
  expect(seeded).toEqual(again);
  const [unseeded, other] = await twice({});
  expect(unseeded).not.toEqual(other);
});
