import { array, counting, f32 } from '../support/arrays.js';
import { testOperator } from '../support/onnx-operator.js';
import { seededRandom } from '../support/random.js';
import { RAGGED_CHANNELS, randomWindow } from '../support/windows.js';

const random = seededRandom(6);
const { floats, integer, pick } = random;

// Below zero, so that padding counted as zeros shows in a maximum too.
const negative = (shape) => floats(shape, [-3, -1]);

describe.each([
  ['MaxPool', {}],
  ['AveragePool', {}],
  ['AveragePool', { count_include_pad: 1 }],
])('%s %j', (type, variant) => {
  const pool = (shape, attributes, options) =>
    testOperator(type, [negative(shape)], { ...attributes, ...variant }, options);

  for (const rank of [1, 2, 2, 2, 3]) {
    for (const ceil_mode of [0, 0, 1, 1]) {
      const { kernel, image, attributes } = randomWindow(random, rank);
      pool([integer(1, 2), pick(RAGGED_CHANNELS), ...image], {
        ...attributes,
        kernel_shape: kernel,
        ceil_mode,
      });
    }
  }
  for (const auto_pad of ['SAME_UPPER', 'SAME_LOWER', 'VALID']) {
    pool([1, 5, 7, 8], { auto_pad, kernel_shape: [2, 3] });
    pool([1, 5, 7, 8], { auto_pad, kernel_shape: [3, 3], strides: [2, 2] });
  }
  pool(
    [1, 64, 12, 12],
    { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] },
    { opset: 10 },
  );
  pool([2, 9, 3, 20], { kernel_shape: [3, 2], strides: [3, 2] }, { opset: 7 });
  pool([1, 9, 5, 6], { kernel_shape: [5, 6] });
  pool([1, 3, 2, 2], { kernel_shape: [5, 5], pads: [2, 2, 2, 2] });
  pool([0, 3, 4, 4], { kernel_shape: [2, 2] });
});

describe('ceil_mode', () => {
  const row = (values) => f32(values, [1, 1, values.length]);
  const window = { kernel_shape: [3], strides: [2], ceil_mode: 1 };

  describe('does not count the overhang as padding', () => {
    const attributes = { ...window, pads: [1, 1], count_include_pad: 1 };
    testOperator('AveragePool', [counting([1, 1, 4])], attributes, { expected: [row([1, 3, 2])] });
  });

  describe('drops a window that would start in the end padding', () => {
    const attributes = { ...window, strides: [3], pads: [1, 1] };
    testOperator('MaxPool', [counting([1, 1, 2])], attributes, { expected: [row([2])], opset: 22 });
  });
});

describe('MaxPool', () => {
  const attributes = { kernel_shape: [2], pads: [1, 1] };
  for (const [dtype, values, maxima] of [
    ['float32', [-Infinity, -Infinity, 1, Infinity], [-Infinity, -Infinity, 1, Infinity, Infinity]],
    ['int8', [-128, -3, -7, 127], [-128, -3, -3, 127, 127]],
    ['uint8', [0, 200, 7, 255], [0, 200, 200, 255, 255]],
  ]) {
    const expected = [array(dtype, maxima, [1, 1, 5])];
    testOperator('MaxPool', [array(dtype, values, [1, 1, 4])], attributes, { expected });
  }
});

describe.each(['GlobalAveragePool', 'GlobalMaxPool'])('%s', (type) => {
  for (const channels of RAGGED_CHANNELS) {
    testOperator(type, [negative([integer(1, 2), channels, integer(1, 9), integer(1, 9)])]);
  }
  for (const shape of [
    [2, 3, 11],
    [2, 5, 3, 4, 2],
    [1, 2, 64, 65],
  ])
    testOperator(type, [negative(shape)]);
});
