// A seed's random graph, as the files that Lanewise and the reference are given.

import { mapValues } from '../support/arrays.js';
import { buildGraph } from '../support/graph.js';
import { encodeOnnx } from '../support/onnx-model.js';
import { describeCase } from '../support/operator-cases.js';
import { encodeTflite } from '../support/tflite-model.js';
import { ARITHMETIC } from './arithmetic.js';
import { Drawing } from './drawing.js';
import { IMAGES } from './images.js';
import { MOVEMENT } from './movement.js';
import { PRODUCTS } from './products.js';

const { activation, binary } = ARITHMETIC;
const ALL = Object.values({ ...MOVEMENT, ...ARITHMETIC, ...IMAGES, ...PRODUCTS });

/** Most steps of a graph come from one of these, so that the chains that passes seek are common. */
const THEMES = [
  ALL,
  [...Object.values(IMAGES), activation, activation, binary, binary, MOVEMENT.concat],
  [...Object.values(PRODUCTS), activation, binary, binary, ARITHMETIC.normalize],
  [...Object.values(MOVEMENT), binary],
];

const CONVOLUTIONS = [
  IMAGES.convolution,
  IMAGES.pointwise,
  IMAGES.depthwise,
  IMAGES.invertedResidual,
];

const MOVES_AXES = /^(TRANSPOSE|RESHAPE|GATHER|MEAN|SUM|REDUCE_.*|ARG_.*)$/;

const pickEntries = (record, test) =>
  Object.fromEntries(Object.entries(record).filter(([name, value]) => test(value, name)));

export class RandomGraph {
  constructor(format, seed) {
    const draw = new Drawing(format, seed);
    const theme = draw.isLarge ? CONVOLUTIONS : draw.pick(THEMES);
    for (let left = draw.integer(1, draw.isLarge ? 4 : 10); left > 0;) {
      if (draw.attempt(draw.pick(draw.isLarge || draw.chance(0.8) ? theme : ALL))) left--;
    }
    this.format = format;
    this.random = draw;
    /** By name. */
    this.values = Object.fromEntries(draw.values.map((value, at) => [`v${at}`, value]));
    this.feeds = pickEntries(this.values, ({ isInput }) => isInput);
    this.computed = pickEntries(this.values, ({ isInput }) => !isInput);
    this.pins = pickEntries(this.values, ({ pin }) => pin);

    const { constants, nodes } = buildGraph({}, this.values);
    this.constants = pickEntries(constants, ({ isInput }) => !isInput);
    this.nodes = nodes;
    const read = new Set(nodes.flatMap(({ inputs }) => inputs));
    this.results = pickEntries(this.computed, (_, name) => !read.has(name) || draw.chance(0.1));

    // TFLite's convolutions are refused unless their channels are known at load.
    const has = (pattern) => nodes.some(({ type }) => pattern.test(type));
    const keepsLastAxis = has(/CONV_2D/);
    const share = keepsLastAxis && has(MOVES_AXES) ? 0 : draw.pick([0, 0, 0.3, 1]);
    const isOpen = (axis, rank) => !(keepsLastAxis && axis === rank - 1) && draw.chance(share);
    /** The inputs as the file declares them, with null for a dimension that it leaves open. */
    this.inputs = mapValues(this.feeds, (feed) => ({
      ...feed,
      shape: feed.shape.map((length, axis) => (isOpen(axis, feed.shape.length) ? null : length)),
    }));
    this.isDynamic = share > 0;
  }

  /** For Lanewise. Without `rounded` pins as outputs, passes may fuse across them. */
  file({ showsRounded = true } = {}) {
    const pins = pickEntries(this.pins, ({ pin }) => showsRounded || pin !== 'rounded');
    const outputs = Object.keys({ ...this.results, ...pins });
    return this.#encode({ inputs: this.inputs, nodes: this.nodes, outputs }, this.isDynamic);
  }

  /** It gives every value, and its nodes read each pinned one from a further input. */
  referenceFile() {
    const renamed = (name) => (name in this.pins ? `pinned_${name}` : name);
    const nodes = this.nodes.map((node) => ({ ...node, inputs: node.inputs.map(renamed) }));
    const inputs = this.referenceFeeds(mapValues(this.pins, declaration));
    return this.#encode({ inputs, nodes, outputs: Object.keys(this.computed) });
  }

  referenceFeeds(outputs) {
    const pinned = Object.keys(this.pins).map((name) => [`pinned_${name}`, outputs[name]]);
    return { ...this.feeds, ...Object.fromEntries(pinned) };
  }

  toString() {
    const operand = (name) => this.constants[name] ?? (name || null);
    const typeOf = (name) =>
      name in this.values
        ? `${name}: ${this.values[name].dtype}[${this.values[name].shape}]`
        : name;
    return [
      ...Object.entries(this.inputs).map(([name, { shape }]) => `${typeOf(name)} as [${shape}]`),
      ...this.nodes.map(
        ({ type, inputs, outputs, attributes }) =>
          `${outputs.map(typeOf).join(', ')} = ${describeCase(type, inputs.map(operand), attributes)}`,
      ),
    ].join('\n');
  }

  #encode(parts, isDynamic) {
    const graph = { ...parts, constants: this.constants };
    if (this.format === 'onnx') return encodeOnnx(graph);
    const annotations = mapValues(this.computed, (value) => ({
      ...declaration(value),
      shape: value.shape.map((length) => (isDynamic ? null : length)),
    }));
    return encodeTflite(graph, { annotations });
  }
}

const declaration = ({ dtype, shape, quantization }) => ({ dtype, shape, quantization });
