import { i32 } from '../../support/arrays.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester } from '../../support/tflite-operator.js';
import { RAGGED_CHANNELS } from '../../support/windows.js';

const { floats, integer, pick } = seededRandom(4);

// Coordinates carry float32 rounding, which weighs neighbours of either sign.
const check = operatorTester({ tolerance: { absolute: 2e-5 } });

const SIZES = [
  { from: [4, 5], to: [8, 10] },
  { from: [3, 5], to: [5, 9] },
  { from: [8, 12], to: [4, 3] },
  { from: [5, 11], to: [8, 4] },
  { from: [4, 4], to: [4, 4] },
  { from: [1, 1], to: [3, 4] },
  { from: [5, 4], to: [1, 1] },
];

describe.each(['RESIZE_BILINEAR', 'RESIZE_NEAREST_NEIGHBOR'])('%s', (type) => {
  for (const options of [{}, { alignCorners: true }, { halfPixelCenters: true }]) {
    for (const { from, to } of SIZES) {
      check(type, [floats([integer(1, 2), ...from, pick(RAGGED_CHANNELS)]), i32(to)], options);
    }
  }
});
