import { agreesWithPeer, CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { toTensors, withModel } from '../support/lanewise.js';
import { runPeer, testWithShared } from './reference.js';

/** Compares a model with its peer, and counts the operators that it runs. */
async function check(name) {
  const feeds = CATALOGUE[name].feeds();
  const expected = await runPeer(name, feeds);
  return withModel(await ensureModel(name), async (model) => {
    const tensors = toTensors(feeds);
    expect(agreesWithPeer(name, await model.run(tensors), expected)).toBe(true);
    const counts = {};
    for (const { operator } of await model.profile(tensors))
      counts[operator] = (counts[operator] ?? 0) + 1;
    return counts;
  });
}

test.each([
  ['minilm-int8', { IntegerMatMul: 36, Attention: 6 }],
  ['minilm-int8-8-tokens', { IntegerMatMul: 36 }],
  ['minilm-4-bit', { BlockMatMul: 36, Attention: 6 }],
  ['minilm-4-bit-1-token', { BlockMatMul: 36 }],
  ['minilm-float16', { LayerNorm: 13, Attention: 6 }],
])("%s gives its peer's outputs, on the kernels made for it", async (name, counts) => {
  expect(await check(name)).toMatchObject(counts);
});

testWithShared.each(['mobilenet-v2-uint8', 'mobilenet-v2-int8'])(
  "%s gives its peer's top class, on integer kernels (needs LANEWISE_MODELS)",
  async (name) => {
    const counts = await check(name);
    expect(counts.IntegerConv).toBeGreaterThanOrEqual(52);
    expect(counts.IntegerAdd).toBe(10);
  },
);
