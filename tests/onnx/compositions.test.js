// The rarer operators, in forms that ONNX's node tests leave out.

import { array, f32, i64 } from '../support/arrays.js';
import { testOperator } from '../support/onnx-operator.js';
import { runOnnxEvaluator } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { real, testAgainstPeer as check, texts } from './peer.js';

const { floats, typed } = seededRandom(44);
const image = floats([2, 4, 7, 6]);

describe('Einsum', () => {
  const einsum = (equation, ...shapes) =>
    check(
      'Einsum',
      shapes.map((shape) => floats(shape)),
      { equation },
      { fed: 3 },
    );
  einsum('bqc,bchw->bqhw', [2, 3, 4], [2, 4, 5, 6]);
  einsum('ij,jk,kl', [2, 3], [3, 4], [4, 5]);
  einsum('...ij,...jk->...ki', [2, 1, 3, 4], [1, 5, 4, 2]);
  einsum('i,j->ji', [3], [4]);
  einsum('iji,k->j', [3, 2, 3], [4]);
});

describe('Fourier transforms', () => {
  for (const length of [1, 2, 7, 64, 100]) {
    check('DFT', [floats([2, length, 2])], { inverse: length % 2 }, { opset: 17 });
  }
  for (const length of [5, 12]) {
    check('DFT', [floats([2, 9, 3, 1]), i64(length)], { onesided: 1 }, { opset: 17 });
  }
  check('STFT', [floats([2, 64, 1]), i64(5), floats([20]), i64(20)], {}, { opset: 17 });
});

describe('windows', () => {
  const windows = [
    { kernel_shape: [3, 2], strides: [2, 3], pads: [1, 0, 1, 1], ceil_mode: 1 },
    { kernel_shape: [2, 3], strides: [2, 2], auto_pad: 'SAME_LOWER' },
    { kernel_shape: [2, 2], dilations: [2, 3] },
  ];
  for (const window of windows) {
    check('MaxPool', [image], window, { outputs: 2 });
    check('LpPool', [image], { ...window, p: 3 });
  }
  check('MaxPool', [image], { ...windows[0], storage_order: 1 }, { outputs: 2 });
  check('GlobalLpPool', [image], { p: 3 });
  check('Col2Im', [floats([2, 12, 12]), i64([5, 6]), i64([2, 3])], {
    strides: [2, 1],
    pads: [1, 0, 0, 0],
  });
  check('LRN', [image], { size: 3, alpha: 2 });
});

describe('sampling', () => {
  for (const mode of ['linear', 'nearest', 'cubic']) {
    for (const padding_mode of ['zeros', 'border', 'reflection']) {
      const grid = floats([2, 3, 5, 2], [-3, 3]);
      check('GridSample', [image, grid], { mode, padding_mode }, { fed: 2 });
      check('GridSample', [image, grid], { mode, padding_mode, align_corners: 1 }, { fed: 2 });
    }
  }
  const boxes = f32([1, 1, 9, 11, -6, 2, 5, 30, 3, 3, 3.2, 3.1], [3, 4]);
  for (const mode of ['avg', 'max']) {
    const bins = { mode, output_height: 2, output_width: 3, spatial_scale: real(0.5) };
    check('RoiAlign', [floats([2, 5, 7, 6], [0, 1]), boxes, i64([1, 0, 1])], bins);
  }
  const regions = f32([1, 1, 1, 9, 11, 0, -6, 2, 5, 30], [2, 5]);
  check('MaxRoiPool', [image, regions], { pooled_shape: [2, 3], spatial_scale: real(0.5) });
  const [offsets, mask] = [floats([2, 16, 6, 5], [-2, 2]), floats([2, 8, 6, 5])];
  check(
    'DeformConv',
    [image, floats([6, 2, 2, 2]), offsets, floats([6]), mask],
    { group: 2, offset_group: 2 },
    { reference: runOnnxEvaluator },
  );
});

describe('places', () => {
  check('Unique', [typed('int64', [40])], { sorted: 0 }, { outputs: 4 });
  check('Unique', [array('string', ['b', 'ab', 'b', ''])], {}, { outputs: 4 });
  check('NonZero', [typed('int32', [3, 4, 2], [0, 1])]);
  check('Hardmax', [image], { axis: 2 }, { opset: 11 });
  check('ScatterND', [image, i64([1, -1, 0, 2, 1, 3], [3, 2]), floats([3, 7, 6])], {
    reduction: 'add',
  });
  check('Det', [floats([3, 5, 5])]);
});

describe('with the results written out', () => {
  const expectOutput = (type, operands, attributes, result, opset) =>
    testOperator(type, operands, attributes, { expected: [result], opset });
  const extremes = f32([1000, 1000, -Infinity, -Infinity], [2, 2]);
  expectOutput(
    'ReduceLogSumExp',
    [extremes, i64([1])],
    { keepdims: 0 },
    f32([1000 + Math.LN2, -Infinity]),
  );
  expectOutput('Cast', [f32([1.5])], { to: 'INT64' }, i64([1]), 1);
  const strings = (...list) => array('string', list);
  expectOutput('StringConcat', [strings('a\0', 'ö'), strings('b')], {}, strings('a\0b', 'öb'));
  expectOutput(
    'StringNormalizer',
    [strings('Ärger €😀', 'ΩЖ')],
    { case_change_action: 'LOWER' },
    strings('ärger €😀', 'ωж'),
  );
});

describe('TfIdfVectorizer', () => {
  const tokens = array('string', 'a b c a b x b a'.split(' '), [2, 4]);
  for (const mode of ['TF', 'IDF']) {
    check('TfIdfVectorizer', [tokens], {
      mode,
      min_gram_length: 1,
      max_gram_length: 2,
      max_skip_count: 1,
      pool_strings: texts('a b a b b a'.split(' ')),
      ngram_counts: [0, 2],
      ngram_indexes: [3, 2, 1, 0],
    });
  }
});
