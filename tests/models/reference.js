import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel, SHARED_MODELS } from '../../scripts/models/files.ts';
import { runLitert } from '../support/litert.js';
import { runOnnxRuntime } from '../support/onnx-references.js';

const PEERS = { 'onnxruntime-web': runOnnxRuntime, LiteRT: runLitert };

/** What the peer of a catalogue model makes of these feeds. */
export async function runPeer(name, feeds) {
  const bytes = new Uint8Array(await readFile(await ensureModel(name)));
  return PEERS[CATALOGUE[name].peer](bytes, feeds);
}

/** For the models that no package carries. Without their folder, the test is skipped. */
export const testWithShared = existsSync(SHARED_MODELS) ? test : test.skip;
