// Damaged copies of a model's file, and what Lanewise makes of any file.

import { LanewiseError, loadModel, tensor } from 'lanewise';

import { sizeOf } from './arrays.js';
import { seededRandom } from './random.js';

const BLOCK = 16;

/**
 * Where the file's structure is, in either format. That is made of text and small numbers, while
 * about half the bytes of weights have their top bit set.
 */
function structuralBlocks(bytes) {
  const starts = [];
  for (let start = 0; start + BLOCK <= bytes.length; start += BLOCK) {
    const block = bytes.subarray(start, start + BLOCK);
    const high = block.reduce((count, byte) => count + (byte >= 0x80 && byte < 0xff), 0);
    if (high <= 2 && block.some(Boolean)) starts.push(start);
  }
  return starts;
}

/** Returns a function from a seed to a copy that is cut short, or has a few bytes changed. */
export function damager(bytes) {
  const blocks = structuralBlocks(bytes);
  return (seed) => {
    const random = seededRandom(seed);
    const place = () => {
      if (random.chance(0.1)) return random.integer(0, bytes.length - 1);
      const start = random.pick(blocks);
      const places = random.integers(4, start, start + BLOCK - 1);
      // A changed number gets further than a changed name.
      return places.find((at) => bytes[at] > 0 && bytes[at] < 0x20) ?? places[0];
    };
    if (random.chance(0.1)) return bytes.subarray(0, place());
    const copy = new Uint8Array(bytes);
    for (let left = random.pick([1, 1, 1, 2, 4]); left > 0; left--) {
      const at = place();
      copy[at] = random.pick([
        copy[at] + random.pick([-1, 1]),
        copy[at] ^ (1 << random.integer(0, 7)),
        copy[at] ^ random.integer(1, 255),
        random.pick([0, 0x7f, 0x80, 0xff].filter((byte) => byte !== copy[at])),
      ]);
    }
    return copy;
  };
}

const MAX_FEED_ELEMENTS = 2 ** 22;

/** Of the declared shape. Its free lengths are those of `example`, and so are its values if they fit. */
function feedFor({ dtype, shape: declared, sequence }, example) {
  let shape = (declared ?? [2]).map((length, axis) =>
    typeof length === 'number' ? length : (example?.shape[axis] ?? 2),
  );
  // The model refuses this in place of a feed that is too large to make.
  if (sizeOf(shape.filter(Boolean)) > MAX_FEED_ELEMENTS) shape = [];
  const fits = example?.dtype === dtype && example.data.length === sizeOf(shape);
  const entries = sizeOf(shape) * (dtype.startsWith('complex') ? 2 : 1);
  const data = fits ? example.data : Array(entries).fill({ string: '1', bool: true }[dtype] ?? 1);
  const feed = tensor(data, { dtype, shape });
  return sequence ? [feed] : feed;
}

/** The code of a typed error. Throws anything else, which is a bug of ours. */
function codeOf(error) {
  if (error?.name === 'TimeoutError') return 'aborted';
  if (error instanceof LanewiseError && error.code !== 'INTERNAL') return error.code;
  throw error;
}

/**
 * Loads a file and runs it. `outcome` is `ran`, or as in `load: INVALID_MODEL`. `examples` are
 * `{ dtype, shape, data }` records for the model's inputs, in order.
 */
export async function tryModel(bytes, { examples = [], runMilliseconds } = {}) {
  const start = process.threadCpuUsage();
  const model = await loadModel(bytes).catch(codeOf);
  // The clock would also count the time that a busy machine gives to others.
  const { user, system } = process.threadCpuUsage(start);
  const loadMilliseconds = (user + system) / 1000;
  if (typeof model === 'string') return { outcome: `load: ${model}`, loadMilliseconds };

  const feeds = model.inputs.map((input, index) => [input.name, feedFor(input, examples[index])]);
  const signal = runMilliseconds && AbortSignal.timeout(runMilliseconds);
  const outcome = await model.run(Object.fromEntries(feeds), { signal }).then(
    () => 'ran',
    (error) => `run: ${codeOf(error)}`,
  );
  await model.dispose();
  return { outcome, loadMilliseconds };
}
