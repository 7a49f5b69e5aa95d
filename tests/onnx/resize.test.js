import { f32, i64 } from '../support/arrays.js';
import { operatorTester } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { RAGGED_CHANNELS } from '../support/windows.js';

const { floats, typed, integer, pick } = seededRandom(7);

// Coordinates carry float32 rounding, which weighs neighbours of either sign.
const tolerance = { absolute: 2e-5 };
const check = operatorTester({ tolerance });
const checkByEvaluator = operatorTester({ tolerance, reference: runOnnxEvaluator });

const COORDINATE_MODES = [
  'half_pixel',
  'half_pixel_symmetric',
  'pytorch_half_pixel',
  'align_corners',
  'asymmetric',
];

const byScales = (x, scales) => [x, null, f32(scales)];
const bySizes = (x, sizes) => [x, null, null, i64(sizes)];

describe.each(COORDINATE_MODES)('coordinates by %s', (coordinate_transformation_mode) => {
  const KERNELS = [
    ...['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil'].map((nearest_mode) => ({
      mode: 'nearest',
      nearest_mode,
    })),
    { mode: 'linear' },
    { mode: 'cubic' },
    { mode: 'cubic', cubic_coeff_a: -0.5, exclude_outside: 1 },
  ];
  for (const kernel of KERNELS) {
    const attributes = { ...kernel, coordinate_transformation_mode };
    const channels = pick(RAGGED_CHANNELS);
    // These ratios put every coordinate either exactly on a tie or well away from one.
    check('Resize', byScales(floats([2, channels, 3, 4]), [1, 1, 2, 4]), attributes);
    check('Resize', byScales(floats([1, channels, 8, 12]), [1, 1, 0.5, 0.25]), attributes);
    check('Resize', bySizes(floats([1, channels, 5, 11]), [1, channels, 8, 4]), attributes);
  }
});

describe('at random sizes', () => {
  for (const channels of RAGGED_CHANNELS) {
    const x = floats([1, channels, integer(1, 9), integer(1, 9)]);
    const attributes = {
      mode: pick(['linear', 'cubic']),
      coordinate_transformation_mode: pick(COORDINATE_MODES),
    };
    check('Resize', bySizes(x, [1, channels, integer(2, 20), integer(2, 20)]), attributes);
  }
});

describe.each(['nearest', 'linear'])('%s', (mode) => {
  describe('to a single pixel', () => {
    for (const coordinate_transformation_mode of COORDINATE_MODES) {
      check('Resize', bySizes(floats([1, 2, 5, 4]), [1, 2, 1, 1]), {
        mode,
        coordinate_transformation_mode,
      });
    }
  });

  describe('by scales that do not give whole sizes', () => {
    for (const coordinate_transformation_mode of [
      'half_pixel',
      'half_pixel_symmetric',
      'asymmetric',
    ]) {
      check('Resize', byScales(floats([1, 3, 5, 7]), [1, 1, 1.7, 0.65]), {
        mode,
        coordinate_transformation_mode,
      });
    }
  });

  describe('on any axes', () => {
    checkByEvaluator('Resize', byScales(floats([5]), [2]), { mode });
    checkByEvaluator('Resize', byScales(floats([2, 3, 5]), [1, 1, 4]), { mode });
    checkByEvaluator('Resize', byScales(floats([1, 3, 4, 5]), [1, 2, 2, 1]), { mode });
    checkByEvaluator('Resize', byScales(floats([2, 3, 2, 4]), [2, 2, 2, 0.5]), { mode });
    checkByEvaluator('Resize', byScales(floats([1, 2, 2, 3, 4]), [1, 1, 2, 2, 2]), { mode });
    check('Resize', byScales(floats([1, 2, 3, 4]), [1, 1, 1, 1]), { mode });
    check('Resize', byScales(floats([1, 2, 3, 4]), [4, 2]), { mode, axes: [3, 2] });
    check('Resize', bySizes(floats([1, 2, 3, 4]), [8]), { mode, axes: [-1] });
  });

  describe('keep_aspect_ratio_policy', () => {
    for (const keep_aspect_ratio_policy of ['stretch', 'not_larger', 'not_smaller']) {
      check('Resize', bySizes(floats([1, 2, 4, 8]), [8, 4]), {
        mode,
        axes: [2, 3],
        keep_aspect_ratio_policy,
      });
    }
    checkByEvaluator('Resize', bySizes(floats([1, 2, 4, 7]), [5, 20]), {
      mode,
      axes: [2, 3],
      keep_aspect_ratio_policy: 'not_larger',
    });
  });

  describe('tf_crop_and_resize', () => {
    const crop = {
      mode,
      coordinate_transformation_mode: 'tf_crop_and_resize',
      extrapolation_value: 10,
    };
    const x = floats([1, 3, 6, 7]);
    check('Resize', [x, f32([0, 0, 0.23, 0.11, 1, 1, 0.82, 0.93]), null, i64([1, 3, 4, 5])], crop);
    check('Resize', [x, f32([0, 0, -0.31, 0.43, 1, 1, 0.77, 1.6]), null, i64([1, 3, 5, 4])], crop);
    check('Resize', [x, f32([0.13, 0.21, 0.87, 0.72]), null, i64([3, 1])], {
      ...crop,
      axes: [3, 2],
    });
  });

  describe('in older opsets', () => {
    const [x, none] = [floats([1, 3, 4, 6]), f32([])];
    check('Upsample', [x], { mode, scales: [1, 1, 2, 3] }, { opset: 7 });
    check('Upsample', [x, f32([1, 1, 2, 1.5])], { mode }, { opset: 9 });
    check('Resize', [x, f32([1, 1, 2, 1.5])], { mode }, { opset: 10 });
    check('Resize', [x, f32([1, 1, 0.5, 0.5])], { mode }, { opset: 10 });
    check('Resize', [x, none, f32([1, 1, 2, 2])], { mode }, { opset: 11 });
    check('Resize', [x, none, none, i64([1, 3, 8, 3])], { mode }, { opset: 11 });
  });
});

describe('tf_half_pixel_for_nn', () => {
  const attributes = {
    coordinate_transformation_mode: 'tf_half_pixel_for_nn',
    nearest_mode: 'floor',
  };
  check('Resize', [floats([1, 2, 5, 4]), f32([]), f32([]), i64([1, 2, 8, 2])], attributes, {
    opset: 11,
  });
});

describe.each(['linear', 'cubic'])('%s with antialias', (mode) => {
  for (const exclude_outside of [0, 1]) {
    const attributes = { mode, antialias: 1, exclude_outside };
    checkByEvaluator('Resize', bySizes(floats([1, 3, 17, 12]), [1, 3, 4, 5]), attributes);
    checkByEvaluator('Resize', byScales(floats([1, 2, 9, 4]), [1, 1, 0.4, 2]), attributes);
  }
});

describe('nearest copies any type', () => {
  for (const dtype of ['uint8', 'int32'])
    check('Resize', byScales(typed(dtype, [1, 3, 2, 3]), [1, 1, 2, 2]));
  check('Resize', byScales(f32([NaN, 1, Infinity, -Infinity], [1, 1, 2, 2]), [1, 1, 2, 2]));
});
