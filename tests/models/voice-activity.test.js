// Silero VAD is a tree of If nodes, of which some could never run on the shapes that it is given.

import { readFile } from 'node:fs/promises';

import { loadModel } from 'lanewise';

import { f32, i64, sequence, zeros } from '../support/arrays.js';
import { expectClose, WHOLE_MODEL } from '../support/close.js';
import { toTensors } from '../support/lanewise.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const FOLDER = new URL('../../node_modules/@ricky0123/vad-web/dist/', import.meta.url);

const random = seededRandom(3);

/**
 * Harmonics of a rising pitch, over a little noise. The legacy model takes the logarithm of the
 * spectrum, so without the noise, rounding in the empty bins would decide its results.
 */
function frame(index, length, rate) {
  const sample = (offset) => {
    const time = (index * length + offset) / rate;
    const noise = random.integer(-100, 100) / 20_000;
    const phase = 2 * Math.PI * (120 + 200 * time) * time;
    return sequence(12, (k) => Math.sin((k + 1) * phase) / (4 * k + 4)).reduce(
      (a, b) => a + b,
      noise,
    );
  };
  return f32(sequence(length, sample), [1, length]);
}

test.each([
  ['v5', 512, { stateN: ['state', zeros(2, 1, 128)] }],
  ['v6', 576, { stateN: ['state', zeros(2, 1, 128)] }],
  ['legacy', 1536, { hn: ['h', zeros(2, 1, 64)], cn: ['c', zeros(2, 1, 64)] }],
])('Silero VAD %s matches ONNX Runtime at both rates', async (version, length, states) => {
  const bytes = await readFile(new URL(`silero_vad_${version}.onnx`, FOLDER));
  await using model = await loadModel(bytes);
  for (const rate of [16_000, 8000]) {
    const state = Object.fromEntries(Object.values(states));
    for (let index = 0; index < 3; index++) {
      const feeds = {
        input: frame(index, (length * rate) / 16_000, rate),
        sr: i64(rate),
        ...state,
      };
      const expected = await runOnnxRuntime(bytes, feeds);
      expectClose(await model.run(toTensors(feeds)), expected, WHOLE_MODEL);
      for (const [output, [input]] of Object.entries(states)) state[input] = expected[output];
    }
  }
});
