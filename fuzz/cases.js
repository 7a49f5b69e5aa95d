// The two lists of files that are tried in wasm. Each gives `count`, and `caseAt(index)`.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { loadModel, tensor } from 'lanewise';

import { CATALOGUE } from '../scripts/models/catalogue.ts';
import { ensureModel, SHARED_MODELS } from '../scripts/models/files.ts';
import { f32 } from '../tests/support/arrays.js';
import { damager } from '../tests/support/damage.js';
import { op } from '../tests/support/graph.js';
import { onnxModel } from '../tests/support/onnx-model.js';

const SMALL_MODELS = [
  'ocr-direction',
  'silero-vad',
  'face-detection',
  'selfie-segmentation-landscape',
  ...(existsSync(SHARED_MODELS) ? ['keyword-spotting', 'split-concat'] : []),
];

/** Half of the copies are of ONNX models, and half of TFLite ones. */
export async function damaged(count) {
  const byFormat = { 'onnxruntime-web': [], LiteRT: [] };
  for (const name of SMALL_MODELS) {
    const { peer, feeds } = CATALOGUE[name];
    const damage = damager(readFileSync(await ensureModel(name)));
    byFormat[peer].push({ name, damage, examples: Object.values(feeds()) });
  }
  return {
    count: Number(count),
    caseAt(seed) {
      const models = Object.values(byFormat)[seed % 2];
      const { name, damage, examples } = models[(seed >> 1) % models.length];
      return { label: `${name}, seed ${seed}`, bytes: damage(seed), examples };
    },
  };
}

export function corpus(...folders) {
  const files = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return {
    count: files.length,
    // An endless loop is a valid model, so a run that goes on is aborted.
    caseAt: (index) => ({
      label: files[index],
      bytes: readFileSync(files[index]),
      runMilliseconds: 100,
    }),
  };
}

export async function checkGoodModel() {
  const model = await loadModel(
    onnxModel({ x: f32([1, 2]) }, { y: op('Mul', ['x', f32([3, 4])]) }),
  );
  const { y } = await model.run({ x: tensor([1, 2]) });
  assert.deepEqual(y.toArray(), [3, 8]);
}
