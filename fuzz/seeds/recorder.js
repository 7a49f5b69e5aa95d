// The package, with a `loadModel` that also writes small models to the folder in LANEWISE_SEEDS.

import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';

import * as lanewise from '../../dist/index.js';

export * from '../../dist/index.js';

const MAX_SEED_BYTES = 8192;

/** @type {typeof lanewise.loadModel} */
export function loadModel(source, options) {
  if (ArrayBuffer.isView(source) && source.byteLength <= MAX_SEED_BYTES) {
    const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
    const name = createHash('sha1').update(bytes).digest('hex');
    writeFileSync(`${process.env.LANEWISE_SEEDS}/${name}`, bytes);
  }
  return lanewise.loadModel(source, options);
}
