// Functions that exporters spell out in many nodes. A near miss is far enough off that fusing it
// would change the result.

import { f32, i64 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import {
  add,
  clip,
  div,
  erfGelu,
  hardSwish,
  mul,
  pow,
  silu,
  sub,
  tanhGelu,
} from '../support/layers.js';
import { testGraph } from '../support/passes.js';
import { seededRandom } from '../support/random.js';

const { floats } = seededRandom(4);

const WIDTH = 19;
// Square, so that a wrong axis still broadcasts.
const draw = () => floats([2, WIDTH, WIDTH], [-4, 4]);
const feeds = { x: draw() };
const twoInputs = { x: draw(), other: draw() };

const tolerance = { ofLargest: 1e-5 };
const fusesTo = (title, y, ...steps) =>
  testGraph(`fuses ${title}`, feeds, { y }, { steps, tolerance });
const keeps = (title, outputs, inputs = feeds) =>
  testGraph(`keeps ${title}`, inputs, outputs, { tolerance });

describe('layer norm', () => {
  const meanOver = (axes, keepdims) => (x) => op('ReduceMean', [x, i64(axes)], { keepdims });

  function spellOut({
    mean = meanOver([-1]),
    meanOfSquares = mean,
    square = (x) => pow(x, 2),
    epsilon = 1e-5,
    minuend = 'x',
  } = {}) {
    const centred = sub(minuend, mean('x'));
    const deviation = op('Sqrt', [add(meanOfSquares(square(centred)), epsilon)]);
    return { centred, deviation, y: div(centred, deviation) };
  }
  const affine = (x, shape = [WIDTH]) => add(mul(x, floats(shape)), floats(shape));

  fusesTo('with a scale and a bias', affine(spellOut().y), 'LayerNorm');
  fusesTo('without them', spellOut().y, 'LayerNorm');
  fusesTo(
    'with the square as a product',
    affine(spellOut({ square: (x) => mul(x, x) }).y),
    'LayerNorm',
  );
  fusesTo(
    'with a positive axis and a large epsilon',
    affine(spellOut({ mean: meanOver([2]), epsilon: 0.5 }).y),
    'LayerNorm',
  );

  const byAttribute = spellOut({ mean: (x) => op('ReduceMean', [x], { axes: [-1] }) });
  testGraph(
    'fuses at opset 11',
    feeds,
    { y: affine(byAttribute.y) },
    { opset: 11, steps: ['LayerNorm'] },
  );

  const { centred, deviation, y } = spellOut();
  keeps('a centred value that is an output', { centred, y });
  keeps('a deviation that has a second user', { y: mul(y, deviation) });
  keeps('a normalised value that is an output', { y, scaled: affine(y) });
  keeps('a scale along the rows', { y: affine(y, [WIDTH, 1]) });
  keeps('a scale that is fed', { y: mul(y, 'other') }, twoInputs);
  keeps('another axis', { y: affine(spellOut({ mean: meanOver([1]) }).y) });
  keeps('two axes', { y: affine(spellOut({ mean: meanOver([1, 2]) }).y) });
  keeps('means over different axes', { y: spellOut({ meanOfSquares: meanOver([1]) }).y });
  keeps('a fourth power', { y: spellOut({ square: (x) => pow(x, 4) }).y });
  keeps('an epsilon for each column', { y: spellOut({ epsilon: floats([WIDTH], [0, 2]) }).y });
  keeps("another tensor's mean", { y: spellOut({ minuend: 'other' }).y }, twoInputs);
  keeps(
    'means that drop their axis',
    { y: spellOut({ mean: meanOver([-1], 0) }).y },
    { x: floats([WIDTH, WIDTH]) },
  );
});

describe('GELU', () => {
  const erfPlusOne = (scaled) => add(op('Erf', [scaled]), 1);
  const gate = erfPlusOne(div('x', Math.SQRT2));

  fusesTo('the erf form', erfGelu('x'), 'Pointwise');
  fusesTo('the erf form with the half first', mul(mul('x', 0.5), gate), 'Pointwise');
  fusesTo('the erf form with the half on the gate', mul('x', mul(0.5, gate)), 'Pointwise');
  fusesTo(
    'the erf form with a reciprocal root',
    mul(mul(erfPlusOne(mul('x', Math.SQRT1_2)), 'x'), 0.5),
    'Pointwise',
  );
  fusesTo('the tanh form', tanhGelu('x'), 'Pointwise');
  fusesTo(
    'the tanh form with the cube as products',
    tanhGelu('x', { cube: mul(mul('x', 'x'), 'x') }),
    'Pointwise',
  );

  for (const change of [{ root: 1.41 }, { one: 1.001 }, { half: 0.501 }]) {
    keeps(`the erf form with ${JSON.stringify(change)}`, { y: erfGelu('x', change) });
  }
  for (const change of [{ weight: 0.046 }, { scale: 0.8 }]) {
    keeps(`the tanh form with ${JSON.stringify(change)}`, { y: tanhGelu('x', change) });
  }
  keeps('the tanh form with a square', { y: tanhGelu('x', { cube: pow('x', 2) }) });
  keeps('a constant that raises the rank', { y: erfGelu('x', { half: f32([0.5], [1, 1, 1, 1]) }) });
  keeps('a constant that is right only in its first element', {
    y: erfGelu('x', { half: f32([0.5, 2], [2, 1, 1]) }),
  });
  keeps('a gate that is an output', { gate, y: mul(mul('x', gate), 0.5) });
  keeps('a gate on another tensor', { y: mul(mul('other', gate), 0.5) }, twoInputs);
});

describe('hard-swish', () => {
  const gate = (alpha, beta) => op('HardSigmoid', ['x'], { alpha, beta });

  fusesTo('Add, Clip, Mul and Div', hardSwish('x'), 'Pointwise');
  fusesTo('with the division first', mul('x', div(clip(add('x', 3), 0, 6), 6)), 'Pointwise');
  fusesTo('HardSigmoid and Mul', mul('x', gate(1 / 6)), 'Pointwise');

  for (const change of [{ shift: 3.01 }, { ceiling: 5.99 }, { divisor: 6.01 }]) {
    keeps(JSON.stringify(change), { y: hardSwish('x', change) });
  }
  keeps("HardSigmoid's default slope", { y: mul('x', gate()) });
  keeps('another offset', { y: mul('x', gate(1 / 6, 0.51)) });
  keeps('a gate on another tensor', { y: mul('other', gate(1 / 6)) }, twoInputs);
});

describe('SiLU', () => {
  const gate = op('Sigmoid', ['x']);

  fusesTo('Sigmoid and Mul', silu('x'), 'Pointwise');
  fusesTo('with the gate first', mul(gate, 'x'), 'Pointwise');

  keeps('a gate that is an output', { gate, y: mul('x', gate) });
  keeps('a gate on another tensor', { y: mul('other', gate) }, twoInputs);
  keeps('a scaled gate', { y: mul('x', op('Sigmoid', [mul('x', 1.702)])) });
});
