import { i32, i64 } from '../support/arrays.js';
import { seededRandom } from '../support/random.js';
import { real, reals, testAgainstPeer } from './peer.js';

const { floats, typed } = seededRandom(42);
const check = (type, ...rest) => testAgainstPeer(`com.microsoft.${type}`, ...rest);
const hidden = (length = 3, width = 32) => floats([2, length, width]);
const list = (length = 32) => floats([length]);

describe('activations and products', () => {
  check('Gelu', [hidden()]);
  check('BiasGelu', [hidden(), list()]);
  check('FastGelu', [hidden(), list()]);
  check('QuickGelu', [hidden()]);
  check('FusedMatMul', [hidden(), hidden(5)], { transB: 1, alpha: 0.5 });
  check('FusedMatMul', [floats([4, 2, 3]), floats([2, 4, 5])], { transA: 1, transBatchA: 1 });
  const convolution = [floats([2, 3, 5, 5]), floats([4, 3, 3, 3]), list(4)];
  check('FusedConv', [...convolution, floats([2, 4, 3, 3])], { activation: 'Relu' });
  check('FusedConv', convolution, { activation: 'Clip', activation_params: reals([-0.5, 1]) });
  check('FusedGemm', [floats([3, 4]), floats([4, 5]), list(5)], {
    activation: 'LeakyRelu',
    activation_alpha: real(0.2),
  });
});

describe('normalisations', () => {
  testAgainstPeer('SimplifiedLayerNormalization', [hidden(), list()]);
  check('SkipLayerNormalization', [hidden(), hidden(), list(), list(), list()], {}, { fed: 2 });
  check('SkipSimplifiedLayerNormalization', [hidden(), hidden(), list(), list()], { epsilon: 0.1 });
  const ids = (count) => typed('int32', [2, 3], [0, count - 1]);
  const tables = [9, 5, 2].map((rows) => floats([rows, 32]));
  const mask = i32([1, 1, 1, 1, 0, 0], [2, 3]);
  const operands = [ids(9), ids(2), ...tables, list(), list(), mask];
  check('EmbedLayerNormalization', operands, {}, { fed: 2, outputs: 3 });
});

describe('Attention', () => {
  const operands = [hidden(), floats([32, 96], [-0.3, 0.3]), list(96)];
  const masks = [null, i32([3, 2]), i32([3, 2, 1, 0]), i32([1, 1, 0, 0, 1, 1], [2, 3])];
  for (const mask of masks) check('Attention', [...operands, mask], { num_heads: 4 });
  const past = floats([2, 2, 4, 5, 8]);
  check(
    'Attention',
    [...operands, null, past],
    { num_heads: 4, unidirectional: 1 },
    { outputs: 2 },
  );
  check('Attention', [...operands, null, null, floats([1, 4, 3, 3])], {
    num_heads: 4,
    qkv_hidden_sizes: [24, 24, 48],
  });
});

describe('MultiHeadAttention', () => {
  const heads = (length) => floats([2, 4, length, 8]);
  const attend = (operands, attributes, outputs = 1) =>
    check('MultiHeadAttention', operands, { num_heads: 4, ...attributes }, { fed: 3, outputs });
  attend([hidden(), hidden(5), hidden(5, 16), list(80), i32([5, 2])], { scale: real(0.2) });
  attend([hidden(), heads(5), heads(5)]);
  const rest = [null, null, floats([2, 4, 3, 5]), heads(2), heads(2)];
  attend([hidden(), hidden(), hidden(), ...rest], { unidirectional: 1 }, 3);
});

describe('GroupQueryAttention', () => {
  const angles = [floats([16, 8]), floats([16, 8])];
  function attend({ lengths, steps, past, packed }, attributes = {}) {
    const part = (width) => floats([lengths.length, steps, width]);
    const cache = () => floats([lengths.length, 2, past, 16]);
    const operands = [
      ...(packed ? [part(128), null, null] : [part(64), part(32), part(32)]),
      cache(),
      cache(),
      i32(lengths.map((length) => length - 1)),
      i32(Math.max(...lengths)),
      ...(attributes.do_rotary ? angles : []),
    ];
    const all = { num_heads: 4, kv_num_heads: 2, ...attributes };
    check('GroupQueryAttention', operands, all, { fed: 7, outputs: 3 });
  }
  attend({ lengths: [4, 4], steps: 4, past: 0 });
  attend({ lengths: [6, 6], steps: 1, past: 5 }, { do_rotary: 1 });
  attend(
    { lengths: [7], steps: 3, past: 4, packed: true },
    { do_rotary: 1, rotary_interleaved: 1 },
  );
  attend({ lengths: [6], steps: 6, past: 0 }, { local_window_size: 2, softcap: real(0.5) });
});

describe('RotaryEmbedding', () => {
  const angles = [floats([9, 4]), floats([9, 4])];
  const positions = typed('int64', [2, 3], [0, 8]);
  check('RotaryEmbedding', [hidden(), positions, ...angles], {}, { fed: 2 });
  check('RotaryEmbedding', [floats([2, 4, 3, 8]), i64([2]), ...angles], { interleaved: 1 });
  check('RotaryEmbedding', [hidden(), positions, ...angles], {
    num_heads: 2,
    rotary_embedding_dim: 8,
  });
});
