// The short form of `npm run fuzz -- damaged`.

import { readFileSync } from 'node:fs';

import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { damager, tryModel } from '../support/damage.js';
import { expectExampleLoads } from '../support/example.js';

const COPIES = 40;

test.each(['ocr-direction', 'face-detection'])(
  'damaged copies of %s run, or give a typed error',
  async (name) => {
    const damage = damager(readFileSync(await ensureModel(name)));
    const examples = Object.values(CATALOGUE[name].feeds());
    const outcomes = [];
    for (let seed = 0; seed < COPIES; seed++) {
      outcomes.push((await tryModel(damage(seed), { examples })).outcome);
    }
    expect(outcomes).toEqual(expect.arrayContaining(['ran', 'load: INVALID_MODEL']));
    await expectExampleLoads();
  },
);
