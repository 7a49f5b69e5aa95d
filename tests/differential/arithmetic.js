// Elementwise steps, reductions and normalisations.

import { f32, i32, i64, sizeOf } from '../support/arrays.js';
import { op, opWithOutputs } from '../support/graph.js';
import { clip, erfGelu, hardSwish, silu, tanhGelu } from '../support/layers.js';

const NUMBERS = ['float32', 'int32', 'int64', 'float64'];
const ANY_RANK = [0, 1, 2, 3, 4];

export const fusedActivation = (draw) => draw.pick(['NONE', 'NONE', 'RELU', 'RELU6']);

const spell = (type, operands, attributes) => type && op(type, operands, attributes);

/** In ONNX, in TFLite, and the range that TFLite's quantised kernel demands. */
const ACTIVATIONS = [
  ['Relu', 'RELU'],
  [(x) => clip(x, 0, 6), 'RELU6'],
  [(x) => clip(x, -1, 1), 'RELU_N1_TO_1'],
  ['Sigmoid', 'LOGISTIC', [0, 1]],
  ['Tanh', 'TANH', [-1, 1]],
  ['HardSwish', 'HARD_SWISH'],
  ['LeakyRelu', 'LEAKY_RELU'],
  ['Gelu', 'GELU'],
  ...['HardSigmoid', hardSwish, silu, erfGelu, tanhGelu].map((spelling) => [spelling]),
];

const CURVES = [
  ...['Abs', 'Neg', 'Sin', 'Cos'].map((type) => [type, type.toUpperCase()]),
  ...['Erf', 'Softplus', 'Softsign', 'Mish', 'Selu', 'Atan', 'Asinh'].map((type) => [type]),
  ['Elu', 'ELU'],
];

export function activate(draw, x, [onnx, tflite, range] = draw.pick(ACTIVATIONS)) {
  const attributes = { alpha: onnx === 'LeakyRelu' ? 0.25 : undefined };
  return draw.add({
    shape: x.shape,
    range,
    onnx: typeof onnx === 'function' ? onnx(x) : op(onnx, [x], attributes),
    tflite: spell(tflite, [x], attributes),
  });
}

/** `y` broadcasts to the shape of `x`, unless `shape` says otherwise. */
export function combine(draw, type, x, y, shape = x.shape) {
  const operands = draw.chance() ? [x, y] : [y, x];
  const activation = x.dtype === 'float32' ? fusedActivation(draw) : 'NONE';
  return draw.add({
    shape,
    dtype: x.dtype,
    onnx: op(type, operands),
    tflite: op(type.toUpperCase(), operands, { activation }),
  });
}

/** A partner that broadcasts with `x`, and the shape of the two together. */
function broadcastPartner(draw, x, options) {
  if (draw.chance(0.4)) return [draw.partner(x, x.shape, options), x.shape];
  const first = draw.integer(0, x.shape.length);
  const other = x.shape.slice(first).map((length) => {
    if (length === 1) return draw.pick([1, 1, 3]);
    return draw.chance() ? length : 1;
  });
  const shape = x.shape.map((length, axis) => (length === 1 ? (other[axis - first] ?? 1) : length));
  return [draw.partner(x, other, options), shape];
}

function takeNumbers(draw, options) {
  const dtypes = draw.isOnnx ? NUMBERS : NUMBERS.slice(0, 2);
  return draw.take({ dtypes, ranks: ANY_RANK, mayBeEmpty: draw.isOnnx, ...options });
}

export function softmax(draw, x, axis = -1) {
  const [onnx, tflite] = [op('Softmax', [x], { axis }), op('SOFTMAX', [x], { beta: 1 })];
  return draw.add({ shape: x.shape, range: [0, 1], onnx, tflite });
}

export function reduce(draw, x, axes, keepDims, [onnx, tflite] = ['ReduceMean', 'MEAN']) {
  return draw.add({
    shape: x.shape.flatMap((length, axis) => (!axes.includes(axis) ? length : keepDims ? 1 : [])),
    dtype: x.dtype,
    onnx: op(onnx, [x, i64(axes)], { keepdims: +keepDims }),
    tflite: spell(tflite, [x, i32(axes)], { keepDims }),
  });
}

const someAxes = (draw, { shape }) =>
  draw.permutation(shape.length).slice(0, draw.integer(1, shape.length));

export const ARITHMETIC = {
  activation(draw) {
    draw.mayQuantize();
    activate(draw, draw.take({ ranks: ANY_RANK, mayBeEmpty: draw.isOnnx }));
  },

  curve: (draw) => activate(draw, draw.pinned(draw.take({ ranks: ANY_RANK })), draw.pick(CURVES)),

  /** Of arguments from 0.5 to 1.5, where they are all well conditioned. */
  positiveCurve(draw) {
    const x = activate(draw, draw.take(), ['Sigmoid', 'LOGISTIC']);
    const positive = combine(draw, 'Add', x, f32(0.5));
    const types = ['Sqrt', 'Log', 'Exp'].map((type) => [type, type.toUpperCase()]);
    const y = activate(draw, positive, draw.pick([...types, ['Reciprocal', 'RSQRT']]));
    const operands = [draw.partner(y, y.shape), positive];
    draw.add({ shape: y.shape, onnx: op('Div', operands), tflite: op('DIV', operands) });
  },

  jump(draw) {
    const type = draw.pick(['Floor', 'Ceil', 'Round', 'Sign']);
    activate(draw, draw.pinned(draw.take()), [type, type.toUpperCase()]);
  },

  binary(draw) {
    draw.mayQuantize();
    const x = takeNumbers(draw);
    combine(draw, draw.pick(['Add', 'Add', 'Sub', 'Mul']), x, ...broadcastPartner(draw, x));
  },

  extreme(draw) {
    draw.mayQuantize();
    const x = takeNumbers(draw);
    const [y, shape] = broadcastPartner(draw, x, { sameEncoding: true });
    const type = draw.pick(['Max', 'Min']);
    const tflite = op(`${type.toUpperCase()}IMUM`, [x, y]);
    draw.add({ shape, moves: x, onnx: op(type, [x, y]), tflite });
  },

  divideIntegers(draw) {
    const x = draw.take({ dtypes: ['int32'] });
    const operands = [x, i32(draw.pick([-7, -2, 1, 3, 4]))];
    const onnx = op(draw.pick(['Div', 'Mod']), operands);
    const tflite = op(draw.pick(['DIV', 'FLOOR_DIV', 'FLOOR_MOD']), operands);
    draw.add({ shape: x.shape, dtype: x.dtype, onnx, tflite });
  },

  select(draw) {
    const x = draw.pinned(takeNumbers(draw, { dtypes: ['float32', 'int32'] }));
    const [y, shape] = broadcastPartner(draw, x);
    const [onnx, tflite] = draw
      .pick([
        ['Less', 'LESS'],
        ['GreaterOrEqual', 'GREATER_EQUAL'],
        ['Equal', 'EQUAL'],
      ])
      .map((type) => op(type, [x, draw.pinned(y)]));
    const operands = [draw.add({ shape, dtype: 'bool', onnx, tflite }), draw.partner(x, shape), x];
    draw.add({ shape, moves: x, onnx: op('Where', operands), tflite: op('SELECT_V2', operands) });
  },

  cast(draw) {
    const x = draw.pinned(takeNumbers(draw, { dtypes: ['float32', 'int32', 'int64', 'bool'] }));
    const [dtype, to] = draw.pick(Object.entries({ float32: 1, int32: 6, int64: 7, bool: 9 }));
    draw.add({ shape: x.shape, dtype, onnx: op('Cast', [x], { to }), tflite: op('CAST', [x]) });
  },

  /** Lanewise keeps float32 inside a region of float16, so the result has only that precision. */
  inHalves(draw) {
    const cast = (x, dtype, to, pin) =>
      draw.add({ shape: x.shape, dtype, pin, onnx: op('Cast', [x], { to }) });
    const x = cast(draw.take(), 'float16', 10);
    const y = combine(draw, draw.pick(['Add', 'Mul']), x, ...broadcastPartner(draw, x));
    cast(y, 'float32', 1, 'operand');
  },

  mean(draw) {
    draw.mayQuantize();
    const x = draw.take();
    reduce(draw, x, someAxes(draw, x), draw.chance());
  },

  reduction(draw) {
    const x = draw.take({ dtypes: ['float32', 'int32'] });
    const exact = [
      ['ReduceMax', 'REDUCE_MAX'],
      ['ReduceMin', 'REDUCE_MIN'],
    ];
    const summed = [['ReduceSum', 'SUM'], ['ReduceL1'], ['ReduceL2'], ['ReduceLogSumExp']];
    const types = draw.pick(x.dtype === 'float32' ? [...exact, ...summed] : exact);
    reduce(draw, x, someAxes(draw, x), draw.chance(), types);
  },

  sumOfNothing(draw) {
    const x = draw.take({ mayBeEmpty: true, ranks: [2, 3] });
    draw.require(draw.isOnnx && sizeOf(x.shape) === 0);
    reduce(draw, x, [x.shape.indexOf(0)], draw.chance(), ['ReduceSum']);
  },

  cumulativeSum(draw) {
    const x = draw.take({ dtypes: ['float32', 'int32'] });
    const operands = [x, i32(draw.axisOf(x)[1])];
    const modes = { exclusive: draw.integer(0, 1), reverse: draw.integer(0, 1) };
    const [onnx, tflite] = [op('CumSum', operands, modes), op('CUMSUM', operands, modes)];
    draw.add({ shape: x.shape, dtype: x.dtype, onnx, tflite });
  },

  argMax(draw) {
    const x = draw.pinned(draw.take({ dtypes: ['float32', 'int32'] }));
    const [axis, written] = draw.axisOf(x);
    const which = draw.pick(['Max', 'Min']);
    const attributes = { axis: written, keepdims: 0, select_last_index: draw.integer(0, 1) };
    draw.add({
      shape: x.shape.toSpliced(axis, 1),
      dtype: 'int64',
      onnx: op(`Arg${which}`, [x], attributes),
      tflite: op(`ARG_${which.toUpperCase()}`, [x, i32(written)], { dtype: 'int64' }),
    });
  },

  topK(draw) {
    const x = draw.pinned(draw.take({ dtypes: ['float32', 'int32'] }));
    const count = draw.integer(1, x.shape.at(-1));
    const onnx = opWithOutputs(2, 'TopK', [x, i64([count])], { largest: draw.integer(0, 1) });
    const tflite = opWithOutputs(2, 'TOPK_V2', [x, i32(count)]);
    [x.dtype, draw.isOnnx ? 'int64' : 'int32'].forEach((dtype, at) =>
      draw.add({ shape: x.shape.with(-1, count), dtype, onnx: onnx[at], tflite: tflite[at] }),
    );
  },

  softmax(draw) {
    draw.mayQuantize();
    const x = draw.take();
    softmax(draw, x, draw.axisOf(x)[1]);
  },

  normalize(draw) {
    const x = draw.take({ ranks: [2, 3, 4] });
    const perColumn = () => draw.floats(x.shape.slice(-1));
    const onnx = draw.chance(0.7)
      ? op('LayerNormalization', [x, perColumn(), perColumn()], { epsilon: 0.1 })
      : op('LogSoftmax', [x], { axis: draw.axisOf(x)[1] });
    draw.add({ shape: x.shape, onnx, tflite: op('LOG_SOFTMAX', [x]) });
  },

  /** As converters write it, for a pass to find. */
  spelledLayerNorm(draw) {
    const x = draw.take({ ranks: [2, 3] });
    const add = (onnx, tflite, operands, shape = x.shape) =>
      draw.add({ shape, onnx: op(onnx, operands), tflite: op(tflite, operands) });
    const last = [x.shape.length - 1];
    const centred = add('Sub', 'SUB', [x, reduce(draw, x, last, true)]);
    const variance = reduce(draw, add('Pow', 'POW', [centred, f32(2)]), last, true);
    const padded = add('Add', 'ADD', [variance, f32(0.1)], variance.shape);
    const y = add('Div', 'DIV', [centred, add('Sqrt', 'SQRT', [padded], variance.shape)]);
    combine(draw, 'Mul', y, draw.floats(x.shape.slice(-1)));
  },
};
