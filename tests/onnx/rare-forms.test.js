// Forms that onnxruntime-web cannot run. Each is compared with a form that it can, or with values
// worked out from the specification.

import { f32, i64 } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { op, opWithOutputs } from '../support/graph.js';
import { runLanewise } from '../support/lanewise.js';
import { onnxModel, onnxType } from '../support/onnx-model.js';
import { runOnnxEvaluator, runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { real, reals, testAgainstPeer, texts } from './peer.js';

const { floats } = seededRandom(45);

/** Expects of a node what onnxruntime-web gives for these expressions. */
function testEquivalent(type, operands, attributes, results) {
  const outputs = Object.fromEntries(results.map((result, index) => [`y${index}`, result]));
  const reference = (_, feeds) => runOnnxRuntime(onnxModel(feeds, outputs), feeds);
  testAgainstPeer(type, operands, attributes, { reference, outputs: results.length });
}

describe('BiasSplitGelu', () => {
  const bias = floats([8]);
  const halves = { axis: -1, num_outputs: 2 };
  const [left, right] = opWithOutputs(2, 'Split', [op('Add', ['x0', bias])], halves);
  const gated = op('Mul', [left, op('Gelu', [right])]);
  testEquivalent('com.microsoft.BiasSplitGelu', [floats([2, 3, 8]), bias], {}, [gated]);
});

describe('MultiHeadAttention with packed inputs', () => {
  const type = 'com.microsoft.MultiHeadAttention';
  const heads = { num_heads: 2 };
  const part = (packed, index) =>
    op('Reshape', [op('Gather', [packed, i64(index)], { axis: 3 }), i64([0, 0, 8])]);
  const bias = floats([24]);
  const unpacked = [0, 1, 2].map((index) => part('x0', index));
  testEquivalent(type, [floats([2, 3, 2, 3, 4]), null, null, bias], heads, [
    op(type, [...unpacked, bias], heads),
  ]);
  const pairs = floats([2, 5, 2, 2, 4]);
  testEquivalent(type, [floats([2, 3, 8]), pairs], heads, [
    op(type, ['x0', part(pairs, 0), part(pairs, 1)], heads),
  ]);
});

describe.each([
  ['RNN', 1, 1],
  ['GRU', 3, 1],
  ['LSTM', 4, 2],
])('%s with the batch first, and initial states', (type, gates, stateCount) => {
  const attributes = { hidden_size: 4, direction: 'bidirectional' };
  const weights = [floats([2, 4 * gates, 6]), floats([2, 4 * gates, 4]), null, null];
  const states = Array.from({ length: stateCount }, () => floats([3, 2, 4]));
  const swap = (value) => op('Transpose', [value], { perm: [1, 0, 2] });
  const operands = [swap('x0'), ...weights, ...states.map(swap)];
  const [all, ...last] = opWithOutputs(1 + stateCount, type, operands, attributes);
  testEquivalent(type, [floats([3, 5, 6]), ...weights, ...states], { ...attributes, layout: 1 }, [
    op('Transpose', [all], { perm: [2, 0, 1, 3] }),
    ...last.map(swap),
  ]);
});

describe('the first operator set', () => {
  const check = (type, operands, attributes, ...expected) =>
    testAgainstPeer(type, operands, attributes, {
      opset: 1,
      outputs: expected.length,
      reference: () => Object.fromEntries(expected.map((value, index) => [`y${index}`, value])),
    });
  const x = f32([1, 2, 3, 4], [2, 2]);
  check('Tile', [x, f32(2), f32(1)], {}, f32([1, 2, 1, 2, 3, 4, 3, 4], [2, 4]));
  check('Split', [f32([1, 2, 3]), f32([1, 2])], { axis: 0 }, f32([1]), f32([2, 3]));
  check('Split', [f32([1, 2, 3])], { axis: 0, split: [2, 1] }, f32([1, 2]), f32([3]));
  check(
    'Upsample',
    [f32([1, 2], [1, 1, 1, 2])],
    { height_scale: real(2), width_scale: real(1.5) },
    f32([1, 1, 2, 1, 1, 2], [1, 1, 2, 3]),
  );
});

test.each([
  ['float8e4m3fn', { saturate: 0 }, [500, -Infinity, 448], [NaN, NaN, 448]],
  ['float8e4m3fn', {}, [500, -Infinity, 448], [448, -448, 448]],
  ['float8e5m2', { saturate: 0 }, [1e6, -Infinity, 57344], [Infinity, -Infinity, 57344]],
  ['float8e5m2fnuz', { saturate: 0 }, [1e6, -Infinity, 57344], [NaN, NaN, 57344]],
  ['float8e8m0', { round_mode: 'up' }, [2, 2.5, 3, 3.5], [2, 4, 4, 4]],
  ['float8e8m0', { round_mode: 'down' }, [2, 2.5, 3, 3.5], [2, 2, 2, 2]],
  ['float8e8m0', { round_mode: 'nearest' }, [2, 2.5, 3, 3.5], [2, 2, 4, 4]],
  ['float8e8m0', { saturate: 0 }, [1.5 * 2 ** 127], [NaN]],
  ['float8e8m0', {}, [1.5 * 2 ** 127], [2 ** 127]],
])('Cast to %s with %j', async (dtype, attributes, values, expected) => {
  const feeds = { x: f32(values) };
  const narrow = op('Cast', ['x'], { to: onnxType(dtype), ...attributes });
  const y = op('Cast', [narrow], { to: onnxType('float32') });
  const results = await runLanewise(onnxModel(feeds, { y }, { opset: 24 }), feeds);
  expectClose(results, { y: f32(expected) }, EXACT);
});

// onnxruntime-web leaves the base value out there. For MIN and MAX, ONNX's evaluator gives the
// largest float that it starts its search from.
describe('a tree regressor gives a target without votes its base value', () => {
  const tree = {
    nodes_treeids: [0, 0, 0],
    nodes_nodeids: [0, 1, 2],
    nodes_featureids: [0, 0, 0],
    nodes_values: reals([0, 0, 0]),
    nodes_modes: texts(['BRANCH_LEQ', 'LEAF', 'LEAF']),
    nodes_truenodeids: [1, 0, 0],
    nodes_falsenodeids: [2, 0, 0],
    target_treeids: [0, 0],
    target_nodeids: [1, 2],
    target_ids: [0, 1],
    target_weights: reals([3, -4]),
    n_targets: 2,
    base_values: reals([10, 20]),
  };
  for (const aggregate_function of ['SUM', 'AVERAGE', 'MIN', 'MAX']) {
    const attributes = { ...tree, aggregate_function };
    const rows = f32([-1, 1], [2, 1]);
    const reference = ['SUM', 'AVERAGE'].includes(aggregate_function)
      ? runOnnxEvaluator
      : () => ({ y0: f32([13, 20, 10, 16], [2, 2]) });
    testAgainstPeer('ai.onnx.ml.TreeEnsembleRegressor', [rows], attributes, { reference });
  }
});
