import { f32, i64, sequence } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { add, div, matmul, mul, sub, transpose, weightedLayers } from '../support/layers.js';
import { testGraph } from '../support/passes.js';
import { seededRandom } from '../support/random.js';

const random = seededRandom(5);
const { floats } = random;
const { linear } = weightedLayers(random);

const [BATCH, HEADS, HEAD_SIZE] = [2, 3, 10];
const WIDTH = HEADS * HEAD_SIZE;
const ROOT = Math.sqrt(HEAD_SIZE);
const LOWEST = -3.4028234e38;

const heads = (x, perm = [0, 2, 1, 3]) =>
  transpose(op('Reshape', [linear(x, WIDTH, WIDTH), i64([0, 0, HEADS, HEAD_SIZE])]), perm);

/** Multi-head attention of the input `x` on `context`, with its intermediate values. */
function attention({
  context = 'x',
  score = (q, k) => div(matmul(q, k), ROOT),
  mask,
  axis = -1,
  guard = (p) => p,
} = {}) {
  const scores = score(heads('x'), heads(context, [0, 2, 3, 1]));
  const probabilities = op('Softmax', [mask ? add(scores, mask) : scores], { axis });
  const mixed = transpose(matmul(guard(probabilities), heads(context)), [0, 2, 1, 3]);
  return { scores, probabilities, y: op('Reshape', [mixed, i64([0, 0, WIDTH])]) };
}

const tokens = (length) => floats([BATCH, length, WIDTH]);
const fused = { without: ['Softmax'] };

// The second sentence is two tokens short.
const padding = (length) =>
  f32(
    sequence(BATCH * length, (index) => Number(index < BATCH * length - 2)),
    [BATCH, length],
  );
const paddingMask = mul(sub(1, op('Unsqueeze', ['mask', i64([1, 2])])), LOWEST);

const causalMask = (length, masked) =>
  f32(
    sequence(length ** 2, (index) => (index % length > index / length ? masked : 0)),
    [length, length],
  );

describe('fuses', () => {
  for (const length of [1, 7, 33, 130]) {
    testGraph(`${length} tokens`, { x: tokens(length) }, { y: attention().y }, fused);
  }

  const feeds = { x: tokens(9) };
  const padded = { ...feeds, mask: padding(9) };
  const byRoots = (q, k) => matmul(mul(q, ROOT ** -0.5), mul(k, ROOT ** -0.5));
  testGraph('a padding mask', padded, { y: attention({ mask: paddingMask }).y }, fused);
  testGraph('a causal mask', feeds, { y: attention({ mask: causalMask(9, -Infinity) }).y }, fused);
  testGraph(
    'a bias for each head',
    feeds,
    { y: attention({ mask: floats([1, HEADS, 9, 9]) }).y },
    fused,
  );
  testGraph(
    'scores scaled by Mul',
    feeds,
    { y: attention({ score: (q, k) => mul(matmul(q, k), 1 / ROOT) }).y },
    fused,
  );
  testGraph('scores with no scale', feeds, { y: attention({ score: matmul }).y }, fused);
  testGraph(
    'a scale shared by queries and keys',
    padded,
    { y: attention({ score: byRoots, mask: paddingMask }).y },
    fused,
  );
  testGraph(
    'attention on another sequence',
    { ...feeds, context: tokens(14) },
    { y: attention({ context: 'context' }).y },
    fused,
  );

  const merged = op('Reshape', [heads('x'), i64([-1, 9, HEAD_SIZE])]);
  const keys = op('Reshape', [transpose(merged, [0, 2, 1]), i64([BATCH, HEADS, HEAD_SIZE, 9])]);
  testGraph(
    'keys that are transposed with their heads merged',
    feeds,
    { y: attention({ score: (q) => matmul(q, keys) }).y },
    { ...fused, transposes: 0, dynamicInputs: feeds },
  );
  testGraph(
    'one query on a long sequence',
    { x: tokens(1), context: tokens(37) },
    { y: attention({ context: 'context' }).y },
    fused,
  );

  for (const length of [1, 30]) {
    const { probabilities, y } = attention({ context: 'context', mask: floats([length, 14]) });
    const inputs = { x: tokens(length), context: tokens(14) };
    testGraph(`${length} rows of probabilities as an output`, inputs, { probabilities, y }, fused);
  }

  // PyTorch gives a row that is wholly masked zeros, where Softmax gives NaN.
  const guard = (p) => op('Where', [op('IsNaN', [p]), f32(0), p]);
  const mask = causalMask(9, -Infinity);
  mask.data[0] = -Infinity;
  testGraph(
    "PyTorch's guard against masked rows",
    feeds,
    { y: attention({ score: byRoots, mask, guard }).y },
    fused,
  );
});

describe('keeps the result', () => {
  const feeds = { x: tokens(9) };
  const { scores, y } = attention();
  testGraph('when the scores have a second user', feeds, { y, peak: op('ReduceMax', [scores]) });
  testGraph('of a softmax over the queries', feeds, { y: attention({ axis: 2 }).y });
  testGraph('of a scale for each head', feeds, {
    y: attention({ score: (q, k) => mul(matmul(q, k), floats([HEADS, 1, 1])) }).y,
  });
  testGraph('of a scale after the mask', feeds, {
    y: attention({ score: (q, k) => div(add(matmul(q, k), floats([9, 9])), ROOT) }).y,
  });
  testGraph('of a mask with one column', feeds, { y: attention({ mask: floats([9, 1]) }).y });
  testGraph(
    'of a mask that widens the batch',
    { x: floats([1, 9, WIDTH]) },
    { y: attention({ mask: floats([4, 1, 1, 9]) }).y },
  );
  testGraph(
    'of a sentence that is all padding',
    { ...feeds, mask: f32(Array(18).fill(0), [BATCH, 9]) },
    { y: attention({ mask: paddingMask }).y },
  );

  const plain = (q, k, v) => matmul(op('Softmax', [matmul(q, k)]), v);
  const operands = (q, k, v) => ({ q: floats(q), k: floats(k), v: floats(v) });
  const outputs = { y: plain('q', 'k', 'v') };
  testGraph('without heads', operands([5, 8], [8, 6], [6, 3]), outputs);
  testGraph(
    'of values wider than the keys',
    operands([2, 3, 5, 8], [2, 3, 8, 6], [2, 3, 6, 21]),
    outputs,
  );
  testGraph(
    'of keys that all heads share',
    operands([2, 3, 5, 8], [2, 1, 8, 6], [2, 1, 6, 8]),
    outputs,
  );
});
