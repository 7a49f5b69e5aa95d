// Draws a random graph, one step at a time, in either format and in floats or quantised.
//
// Two right engines round differently, and an operator with a jump in it, such as Floor or a
// quantiser, makes a large difference of that. So a value beside a jump is *pinned*: Lanewise gives
// it as an output, and the reference both checks it and goes on from Lanewise's bits.

import { array, f32, sequence, sizeOf } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { seededRandom } from '../support/random.js';
import { RAGGED_CHANNELS } from '../support/windows.js';

const LIMITS = { uint8: [0, 255], int8: [-128, 127] };

/** Thrown by a step that does not suit its operands or the format. */
class Unsuitable extends Error {}

/**
 * A value is an expression of support/graph.js, or the feed of an input, with its `dtype` and
 * `shape`, the `sources` that it is computed from, and perhaps a `quantization` and a `pin`.
 */
export class Drawing {
  values = [];
  /** Of the step under way: the dtype that it is quantised to, if any, and what it has read. */
  #bytes;
  #sources = [];

  constructor(format, seed) {
    Object.assign(this, seededRandom(seed));
    this.isOnnx = format === 'onnx';
    this.format = format;
    this.graphBytes = this.pick([undefined, undefined, undefined, 'uint8', 'int8']);
    // Only images that outgrow the cache are computed in bands.
    this.isLarge = this.chance(0.02);
    this.mostElements = this.isLarge ? 500_000 : 30_000;
  }

  get isQuantized() {
    return this.#bytes !== undefined;
  }

  /** Returns whether the step added anything. */
  attempt(step) {
    const before = this.values.length;
    this.#bytes = undefined;
    this.#sources = [];
    try {
      step(this);
      return true;
    } catch (error) {
      if (!(error instanceof Unsuitable)) throw error;
      this.values.length = before;
      return false;
    }
  }

  require(condition) {
    if (!condition) throw new Unsuitable();
  }

  /** Comes first in a step that has a quantised form. */
  mayQuantize(dtypes = Object.keys(LIMITS)) {
    if (dtypes.includes(this.graphBytes) && this.chance(0.9)) this.#bytes = this.graphBytes;
  }

  /** An operand: mostly the newest value that suits, else an older one or a new input. */
  take({ dtypes = ['float32'], ranks = [1, 2, 3, 4], mayBeEmpty = false, newShape } = {}) {
    const suits = (value) =>
      ranks.includes(value.shape.length) &&
      (mayBeEmpty || sizeOf(value.shape) > 0) &&
      (this.isQuantized ? ['float32'] : dtypes).includes(kindOf(value));
    const suited = this.values.filter(suits);
    const found = suited.at(-1 - this.pick([0, 0, 0, 0, 0, 1, 2, 4])) ?? suited.at(-1);
    if (found && this.chance(0.95)) return this.use(found);
    const shape = newShape?.() ?? this.#shape(this.pick(ranks), mayBeEmpty);
    return this.input(shape, this.chance(0.6) ? dtypes[0] : this.pick(dtypes));
  }

  /** A further operand of this shape and of the dtype of `x`: a value, a constant or an input. */
  partner(x, shape, { sameEncoding = false } = {}) {
    const quantization = sameEncoding ? x.quantization : undefined;
    const twins = this.values.filter(
      (value) => kindOf(value) === kindOf(x) && String(value.shape) === String(shape),
    );
    if (twins.length > 0 && this.chance(0.7)) return this.use(this.pick(twins), quantization);
    if (this.chance(0.3)) return this.input(shape, x.dtype, quantization);
    return this.#asOperand(this.#data(shape, x.dtype, quantization));
  }

  input(shape, dtype, quantization) {
    this.require(sizeOf(shape) <= this.mostElements);
    return this.use(this.#record(this.#data(shape, dtype, quantization), { isInput: true }));
  }

  /** A value in the precision of this step. */
  use(value, quantization) {
    const wanted = quantization ?? value.quantization;
    this.#sources.push(value);
    if (value.quantization && !this.isQuantized) {
      const real = this.isOnnx
        ? op('DequantizeLinear', [value, ...encodingOf(value)])
        : op('DEQUANTIZE', [value]);
      return this.#record(real, { dtype: 'float32', shape: value.shape });
    }
    if (!this.isQuantized || (wanted && wanted === value.quantization)) {
      return this.#asOperand(value);
    }
    const x = this.#asOperand(value);
    return this.add({ shape: x.shape, quantization, onnx: x, tflite: op('QUANTIZE', [x]) });
  }

  /** Has the reference see the same bits in `x` as Lanewise does. */
  pinned(x) {
    if (this.values.includes(x) && !x.isInput) x.pin ??= 'operand';
    return x;
  }

  /**
   * Adds the expression for this format, and returns it as an operand. In a quantised step, the
   * result is rounded to cover `range`, unless it `moves` the elements of that operand. An ONNX
   * operator that rounds by itself is given as a function of the result's encoding.
   */
  add({ shape, dtype, moves, range, quantization, pin, [this.format]: expression }) {
    this.require(expression && sizeOf(shape) <= this.mostElements);
    if (!this.isQuantized) {
      return this.#record(expression, { shape, pin, dtype: dtype ?? moves?.dtype ?? 'float32' });
    }
    const result = {
      shape,
      dtype: this.#bytes,
      quantization: moves?.quantization ?? quantization ?? this.#encoding(range),
      pin: moves ? undefined : 'rounded',
    };
    if (typeof expression === 'function') expression = expression(encodingOf(result));
    else if (this.isOnnx) expression = op('QuantizeLinear', [expression, ...encodingOf(result)]);
    return this.#asOperand(this.#record(expression, result));
  }

  /** Weights and a bias for `x`, that keep values near 1. Output channels lie along `axis`. */
  layer(x, shape, axis) {
    const channels = shape[axis];
    const most = 2 / Math.sqrt(sizeOf(shape) / channels);
    if (!this.isQuantized) return [this.floats(shape, [-most, most]), this.floats([channels])];

    const isUnsigned = this.#bytes === 'uint8' && (!this.isOnnx || this.chance());
    const count = isUnsigned || this.chance(0.2) ? 1 : channels;
    // Seven bits take another dot product on some hosts.
    const top = this.pick([63, 127, 127]);
    const scale = [...this.floats([count], [most / top / 2, most / top]).data];
    const zeroPoint = scale.map(() => (isUnsigned ? this.integer(110, 140) : 0));
    const weights = isUnsigned
      ? this.typed('uint8', shape, [127 - top, 128 + top])
      : this.typed('int8', shape, [-top, top]);
    const products = scale.map((each) => Math.fround(each * x.quantization.scale[0]));
    const bound = Math.floor(1 / Math.max(...products));
    const bias = this.typed('int32', [channels], [-bound, bound]);
    weights.quantization = { scale, zeroPoint, axis };
    bias.quantization = { scale: products, zeroPoint: scale.map(() => 0), axis: 0 };
    return [this.#asOperand(weights), this.#asOperand(bias)];
  }

  /** A count of channels, on either side of the widths of vectors and tiles. */
  channels() {
    return this.pick(RAGGED_CHANNELS);
  }

  /** An axis of `x`, and how a file may write it. */
  axisOf({ shape }) {
    const axis = this.integer(0, shape.length - 1);
    return [axis, this.chance(0.3) ? axis - shape.length : axis];
  }

  #shape(rank, mayBeEmpty) {
    const shape = sequence(rank, () => this.pick([1, 1, 2, 3, 4, 5, 6, 7]));
    if (rank > 0 && this.chance(0.7)) shape[this.chance(0.7) ? rank - 1 : 0] = this.channels();
    if (rank > 0 && mayBeEmpty && this.chance(0.15)) shape[this.integer(0, rank - 1)] = 0;
    return shape;
  }

  #data(shape, dtype, quantization) {
    if (!this.isQuantized) return this.typed(dtype, shape);
    const data = this.typed(this.#bytes, shape, LIMITS[this.#bytes]);
    return { ...data, quantization: quantization ?? this.#encoding() };
  }

  #encoding([min, max] = this.floats([2], [0.8, 3]).data.map((end, at) => (at ? end : -end))) {
    const scale = Math.fround((max - min) / 256);
    return { scale: [scale], zeroPoint: [Math.round(LIMITS[this.#bytes][0] - min / scale)] };
  }

  /** ONNX spells a quantised step as a float one, between Dequantize and Quantize. */
  #asOperand(value) {
    const { shape, quantization } = value;
    if (!this.isOnnx || !quantization) return value;
    const real = op('DequantizeLinear', [value, ...encodingOf(value)], { axis: quantization.axis });
    return Object.assign(real, { dtype: 'float32', shape, quantization, stored: value });
  }

  #record(expression, fields) {
    Object.assign(expression, fields, { sources: [...this.#sources] });
    this.values.push(expression);
    this.#sources.push(expression);
    return expression;
  }
}

/** A quantised value stands for floats. */
const kindOf = ({ dtype, quantization }) => (quantization ? 'float32' : dtype);

/** The scale and the zero point of a quantised value, as ONNX operands. */
export function encodingOf({ dtype, quantization: { scale, zeroPoint } }) {
  const shape = scale.length > 1 ? [scale.length] : [];
  return [f32(scale, shape), array(dtype, zeroPoint, shape)];
}
