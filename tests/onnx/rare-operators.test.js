// ONNX's own tests feed these operators every operand, at fixed shapes. Here the parameters are
// constants and the batch is open. These models also seed the fuzzers.

import { array, bool, f32, i32, i64, sequence } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { subgraph } from '../support/onnx-nested.js';
import { runOnnxEvaluator, runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { real, reals, testAgainstPeer, texts } from './peer.js';

const { floats, typed } = seededRandom(44);

const check = (type, operands, attributes, options) =>
  testAgainstPeer(type, operands, attributes, {
    reference: runOnnxEvaluator,
    opset: 24,
    ...options,
  });

// For where the evaluator fails, or wraps the index of a head as it does that of a position.
const onPeer = { reference: runOnnxRuntime };

const matrix = floats([3, 4]);
const image = floats([2, 4, 3, 3]);
const positive = (shape) => floats(shape, [0.1, 1]);

describe('elementwise', () => {
  for (const type of ['Celu', 'Mish', 'Selu', 'Shrink', 'Softsign', 'Swish', 'ThresholdedRelu']) {
    check(type, [floats([3, 4], [-2, 2])]);
  }
  check('BitShift', [typed('uint8', [2, 3]), array('uint8', [0, 1, 2])], { direction: 'LEFT' });
  check('BitCast', [matrix], { to: 6 }, { opset: 26 });
});

describe('indexing', () => {
  check('Compress', [matrix, bool([1, 0, 1, 1])], { axis: 1 });
  check('EyeLike', [matrix], { k: 1 });
  check('OneHot', [i64([0, 2, -1]), i64(3), f32([0, 5])], { axis: 0 });
  check('ReverseSequence', [matrix, i64([3, 1, 2, 3])]);
  check('ScatterElements', [matrix, i64([2, 0], [1, 2]), floats([1, 2])], { reduction: 'add' });
  check('TensorScatter', [image, floats([2, 4, 1, 3]), i64([2, 4])], { mode: 'circular' }, onPeer);
  check('TopK', [matrix, i64([2])], {}, { outputs: 2 });
  check('Trilu', [matrix, i64(-1)], { upper: 0 });
  check('CenterCropPad', [matrix, i64([5, 2])]);
  check('NonMaxSuppression', [positive([1, 5, 4]), positive([1, 2, 5]), i64([3]), f32([0.3])]);
  const pooled = [floats([1, 1, 2, 2]), i64([5, 7, 13, 15], [1, 1, 2, 2])];
  check('MaxUnpool', pooled, { kernel_shape: [2, 2], strides: [2, 2] });
  check('AffineGrid', [floats([2, 2, 3]), i64([2, 1, 3, 4])]);
});

describe('normalisations and reductions', () => {
  check('GroupNormalization', [image, floats([4]), floats([4])], { num_groups: 2 });
  check('LpNormalization', [matrix]);
  check('MeanVarianceNormalization', [image]);
  check('RMSNormalization', [matrix, floats([4])]);
  check('ReduceLogSum', [positive([3, 4]), i64([1])]);
  check('CumProd', [matrix, i64(1)], {}, { opset: 26 });
});

describe('attention', () => {
  const heads = (count, length) => floats([2, count, length, 4]);
  const own = [heads(4, 3), heads(2, 3), heads(2, 3)];
  check('Attention', [...own, floats([3, 5]), heads(2, 2), heads(2, 2)], {}, { outputs: 4 });
  const merged = [floats([2, 3, 8]), floats([2, 3, 4]), floats([2, 3, 4])];
  const counts = { q_num_heads: 2, kv_num_heads: 1 };
  check('Attention', merged, { ...counts, is_causal: 1 }, { fed: 3 });
  check('Attention', [...own, null, null, null, i64([2, 3])], { softcap: real(2) }, onPeer);
  const score_mod = subgraph({ s: { dtype: 'float32' } }, { t: op('Tanh', ['s']) });
  check('ai.onnx.preview.FlexAttention', own, { score_mod }, { fed: 3, opset: 26 });
  const gates = [null, floats([2, 3, 4], [-1, 0]), positive([2, 3, 1])];
  check('LinearAttention', [...merged, ...gates], counts, { opset: 27, outputs: 2 });
  const filter = [floats([2, 3, 5]), floats([3, 1, 2]), floats([3])];
  check('CausalConvWithState', filter, { activation: 'silu' }, { opset: 27, outputs: 2 });
});

describe('signals', () => {
  for (const type of ['BlackmanWindow', 'HammingWindow', 'HannWindow']) check(type, [i32(6)]);
  check('MelWeightMatrix', [i32(4), i32(16), i32(8000), f32(0), f32(4000)]);
});

describe('training', () => {
  for (const type of ['NegativeLogLikelihoodLoss', 'SoftmaxCrossEntropyLoss']) {
    check(type, [matrix, i64([1, 3, 0]), positive([4])], { ignore_index: 3 });
  }
  const step = (type, states, attributes) =>
    check(
      `ai.onnx.preview.training.${type}`,
      [f32(0.1), i64(2), ...sequence(2 + states, () => typed('float64', [3, 4], [0.1, 1]))],
      { norm_coefficient: real(0.01), ...attributes },
      { outputs: 1 + states },
    );
  step('Adagrad', 1);
  step('Adam', 2);
  step('Momentum', 1, { alpha: 0.9, beta: 0.5, mode: 'nesterov' });
});

describe('text and classical models', () => {
  check('StringSplit', [array('string', ['a b c', 'd'])], {}, { ...onPeer, outputs: 2 });
  const classical = (type, operands, attributes, domainOpset = 1) =>
    check(`ai.onnx.ml.${type}`, operands, attributes, { domainOpset });
  classical('ArrayFeatureExtractor', [matrix, i64([3, 0])]);
  classical('Binarizer', [matrix], { threshold: real(0.2) });
  const labels = { keys_strings: texts(['a', 'b']), values_floats: reals([1, 2]) };
  check('ai.onnx.ml.LabelEncoder', [array('string', ['b', 'z'])], labels, {
    ...onPeer,
    domainOpset: 2,
  });
  const trees = {
    n_targets: 2,
    tree_roots: [0],
    nodes_featureids: [0, 1],
    nodes_modes: array('uint8', [0, 6]),
    nodes_splits: f32([0, 0]),
    membership_values: f32([1, 2, NaN]),
    nodes_trueleafs: [1, 1],
    nodes_truenodeids: [0, 1],
    nodes_falseleafs: [0, 1],
    nodes_falsenodeids: [1, 2],
    leaf_targetids: [0, 1, 0],
    leaf_weights: f32([1, 2, 3]),
  };
  classical('TreeEnsemble', [f32([-1, 0, 1, 2, 1, 5], [3, 2])], trees, 5);
});
