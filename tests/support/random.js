import { array, FLOATS, sequence, sizeOf, UNSIGNED } from './arrays.js';

function defaultRange(dtype) {
  if (dtype === 'bool') return [0, 1];
  if (FLOATS.includes(dtype)) return [-1, 1];
  return UNSIGNED.includes(dtype) ? [0, 9] : [-9, 9];
}

/** A repeatable source of test data. Integer ranges include both ends. */
export function seededRandom(seed) {
  let state = seed;

  // A Weyl sequence through MurmurHash3's finaliser.
  function fraction() {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  const real = (min, max) => min + fraction() * (max - min);
  const integer = (min, max) => Math.floor(real(min, max + 1));

  function typed(dtype, shape, [min, max] = defaultRange(dtype)) {
    const draw = FLOATS.includes(dtype) ? real : integer;
    const values = sequence(sizeOf(shape), () => draw(min, max));
    return array(dtype, values, shape);
  }

  return {
    integer,
    typed,
    floats: (shape, range) => typed('float32', shape, range),
    chance: (probability = 0.5) => fraction() < probability,
    pick: (choices) => choices[integer(0, choices.length - 1)],
    integers: (count, min, max) => sequence(count, () => integer(min, max)),
    permutation(length) {
      const keys = sequence(length, fraction);
      return sequence(length).sort((a, b) => keys[a] - keys[b]);
    },
  };
}
