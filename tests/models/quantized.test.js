import { existsSync } from 'node:fs';

import { relativeError } from '../../scripts/models/arrays.ts';
import { CATALOGUE, toleranceOf } from '../../scripts/models/catalogue.ts';
import { ensureModel, SHARED_MODELS } from '../../scripts/models/files.ts';
import { toTensors, withModel } from '../support/lanewise.js';
import { runPeer } from './reference.js';

/** Compares a model with its peer, and counts the operators that it runs. */
async function check(name, checkOutputs) {
  const feeds = CATALOGUE[name].feeds();
  const expected = await runPeer(name, feeds);
  return withModel(await ensureModel(name), async (model) => {
    const tensors = toTensors(feeds);
    const actual = await model.run(tensors);
    expect(relativeError(actual, expected)).toBeLessThanOrEqual(toleranceOf(name));
    checkOutputs?.(actual, expected);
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

function topClass(outputs) {
  const [{ data }] = Object.values(outputs);
  return data.indexOf(Math.max(...data));
}

const testWithShared = existsSync(SHARED_MODELS) ? test : test.skip;

testWithShared.each(['mobilenet-v2-uint8', 'mobilenet-v2-int8'])(
  "%s gives its peer's outputs, on integer kernels (needs LANEWISE_MODELS)",
  async (name) => {
    const counts = await check(name, (actual, expected) =>
      expect(topClass(actual)).toBe(topClass(expected)),
    );
    expect(counts.IntegerConv).toBeGreaterThanOrEqual(52);
    expect(counts.IntegerAdd).toBe(10);
  },
);
