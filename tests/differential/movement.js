// Steps that move elements of any dtype. Each gives its spelling in the formats that have one.

import { array, i32, i64, sequence, sizeOf } from '../support/arrays.js';
import { op, opWithOutputs } from '../support/graph.js';

const MOVABLE = ['float32', 'int32', 'int64', 'uint8', 'bool', 'float64'];

/** LiteRT's kernels have fewer dtypes, and few of them take an empty tensor. */
function takeAny(draw, options) {
  draw.mayQuantize();
  const dtypes = draw.isOnnx ? MOVABLE : MOVABLE.slice(0, 2);
  return draw.take({ dtypes, ranks: [1, 2, 3, 4, 5], mayBeEmpty: draw.isOnnx, ...options });
}

export function reshape(draw, x, shape) {
  const written = sizeOf(shape) > 0 && shape.length > 0 ? shape.with(0, -1) : shape;
  return draw.add({
    shape,
    moves: x,
    onnx: op('Reshape', [x, i64(written)], { allowzero: 1 }),
    tflite: op('RESHAPE', [x, i32(written)], { omitOptions: true }),
  });
}

export function transpose(draw, x, perm) {
  return draw.add({
    shape: perm.map((axis) => x.shape[axis]),
    moves: x,
    onnx: op('Transpose', [x], { perm }),
    tflite: op('TRANSPOSE', [x, i32(perm)]),
  });
}

/** `margins` has the amounts before and after for each axis. */
export function pad(draw, x, margins, mode = 'constant') {
  const [before, after] = [0, 1].map((side) => margins.map((pair) => pair[side]));
  const operands = [x, i32(margins.flat(), [margins.length, 2])];
  const value = draw.isQuantized || draw.chance(0.7) ? [] : [draw.typed(x.dtype, [])];
  const inTflite = {
    constant: op(value.length > 0 ? 'PADV2' : 'PAD', [...operands, ...value]),
    reflect: op('MIRROR_PAD', operands, { mode: 'REFLECT' }),
  };
  return draw.add({
    shape: x.shape.map((length, axis) => before[axis] + length + after[axis]),
    moves: x,
    onnx: op('Pad', [x, i64([...before, ...after]), ...value], { mode }),
    tflite: inTflite[mode],
  });
}

export const MOVEMENT = {
  transpose(draw) {
    const x = takeAny(draw);
    transpose(draw, x, draw.permutation(x.shape.length));
  },

  reshape(draw) {
    const x = takeAny(draw);
    const [axis] = draw.axisOf(x);
    const [length, next] = x.shape.slice(axis);
    const factor = draw.pick([1, 2, 3, 4].filter((each) => length % each === 0));
    const isMerge = next !== undefined && (x.shape.length === 5 || draw.chance());
    const lengths = isMerge ? [length * next] : draw.pick([[factor, length / factor], [length]]);
    reshape(draw, x, x.shape.toSpliced(axis, isMerge ? 2 : 1, ...lengths));
  },

  /** As exporters write it, with the target computed from the shape. */
  flattenAndRestore(draw) {
    const x = takeAny(draw, { mayBeEmpty: false });
    const flat = reshape(draw, x, [sizeOf(x.shape)]);
    draw.add({
      shape: x.shape,
      moves: x,
      onnx: op('Reshape', [flat, op('Shape', [x])]),
      tflite: op('RESHAPE', [flat, shapeInTflite(x)], { omitOptions: true }),
    });
  },

  unsqueeze(draw) {
    const x = takeAny(draw, { ranks: [0, 1, 2, 3] });
    const axis = draw.integer(0, x.shape.length);
    draw.add({
      shape: x.shape.toSpliced(axis, 0, 1),
      moves: x,
      onnx: op('Unsqueeze', [x, i64([axis])]),
      tflite: op('EXPAND_DIMS', [x, i32(axis)]),
    });
  },

  slice(draw) {
    const x = takeAny(draw);
    const cuts = x.shape.map((length) => {
      if (length === 0 || draw.chance()) return { start: 0, end: length, step: 1 };
      const [low, high] = draw.integers(2, 0, length - 1).sort((a, b) => a - b);
      const step = draw.pick([1, 1, 2, 3, -1, -2]);
      if (step < 0) return { start: high, end: low - 1, step };
      return { start: low, end: draw.isOnnx && draw.chance(0.1) ? low : high + 1, step };
    });
    // An end of -1 would count from the back.
    const written = cuts.map(({ start, end, step }) => [start, end < 0 ? -1e6 : end, step]);
    const [starts, ends, steps] = sequence(3, (field) => written.map((cut) => cut[field]));
    draw.add({
      shape: cuts.map(({ start, end, step }) => Math.ceil((end - start) / step)),
      moves: x,
      onnx: op('Slice', [x, ...[starts, ends, sequence(cuts.length), steps].map((of) => i64(of))]),
      tflite: op('STRIDED_SLICE', [x, i32(starts), i32(ends), i32(steps)]),
    });
  },

  concat(draw) {
    const x = takeAny(draw);
    const [axis, written] = draw.axisOf(x);
    const lengthOfPart = () => (draw.chance() ? x.shape[axis] : draw.integer(+!draw.isOnnx, 9));
    const others = sequence(draw.integer(1, 3), () =>
      draw.partner(x, x.shape.with(axis, lengthOfPart()), { sameEncoding: true }),
    );
    const parts = others.toSpliced(draw.integer(0, others.length), 0, x);
    const total = parts.reduce((sum, { shape }) => sum + shape[axis], 0);
    draw.add({
      shape: x.shape.with(axis, total),
      moves: x,
      onnx: op('Concat', parts, { axis: written }),
      tflite: op('CONCATENATION', parts, { axis: written }),
    });
  },

  split(draw) {
    const x = takeAny(draw, { ranks: [1, 2, 3, 4] });
    const [axis, written] = draw.axisOf(x);
    const first = draw.integer(0, x.shape[axis]);
    const sizes = [first, x.shape[axis] - first];
    draw.require(draw.isOnnx || !sizes.includes(0));
    const onnx = opWithOutputs(2, 'Split', [x, i64(sizes)], { axis: written });
    const tflite = opWithOutputs(2, 'SPLIT_V', [x, i32(sizes), i32(written)], { numSplits: 2 });
    sizes.forEach((size, at) =>
      draw.add({ shape: x.shape.with(axis, size), moves: x, onnx: onnx[at], tflite: tflite[at] }),
    );
  },

  gather(draw) {
    const x = takeAny(draw, { ranks: [1, 2, 3, 4], mayBeEmpty: false });
    const [axis, written] = draw.axisOf(x);
    const lowest = draw.isOnnx ? -x.shape[axis] : 0;
    const shape = draw.integers(draw.integer(0, 2), 1, 5);
    const indices = draw.typed(draw.pick(['int32', 'int64']), shape, [lowest, x.shape[axis] - 1]);
    draw.add({
      shape: x.shape.toSpliced(axis, 1, ...shape),
      moves: x,
      onnx: op('Gather', [x, indices], { axis: written }),
      tflite: op('GATHER', [x, indices], { axis: written }),
    });
  },

  gatherElements(draw) {
    const x = takeAny(draw, { mayBeEmpty: false });
    const [axis, written] = draw.axisOf(x);
    const shape = x.shape.with(axis, draw.integer(1, 6));
    const indices = draw.typed('int64', shape, [-x.shape[axis], x.shape[axis] - 1]);
    draw.add({ shape, moves: x, onnx: op('GatherElements', [x, indices], { axis: written }) });
  },

  /** Most of the result is what no update writes. */
  scatter(draw) {
    const x = draw.take({ dtypes: ['float32', 'int32'] });
    const rows = draw.permutation(x.shape[0]).slice(0, draw.integer(1, 3));
    const updates = draw.partner(x, x.shape.with(0, rows.length));
    const indices = (dtype) => array(dtype, rows, [rows.length, 1]);
    const reduction = draw.pick(['none', 'add', 'max']);
    draw.add({
      shape: x.shape,
      moves: x,
      onnx: op('ScatterND', [x, indices('int64'), updates], { reduction }),
      tflite: op('SCATTER_ND', [indices('int32'), updates, i32(x.shape)]),
    });
  },

  pad(draw) {
    const x = takeAny(draw, { dtypes: ['float32', 'int32'], mayBeEmpty: false });
    const mode = draw.pick(['constant', 'constant', 'reflect', 'edge', 'wrap']);
    const most = (length) => (mode === 'constant' ? 3 : Math.min(3, length - 1));
    const margins = x.shape.map((length) => draw.integers(2, 0, draw.chance() ? most(length) : 0));
    pad(draw, x, margins, mode);
  },

  tile(draw) {
    const x = draw.take({ dtypes: ['float32', 'int32', 'int64'], mayBeEmpty: draw.isOnnx });
    const repeats = x.shape.map(() => draw.pick([1, 1, 2, 3]));
    draw.add({
      shape: x.shape.map((length, axis) => length * repeats[axis]),
      moves: x,
      onnx: op('Tile', [x, i64(repeats)]),
      tflite: op('TILE', [x, i32(repeats)]),
    });
  },

  expand(draw) {
    const x = takeAny(draw, { ranks: [0, 1, 2, 3], mayBeEmpty: false });
    const grown = x.shape.map((length) => (length === 1 ? draw.integer(1, 5) : length));
    const shape = [draw.integer(1, 3), ...grown];
    draw.add({
      shape,
      moves: x,
      onnx: op('Expand', [x, i64(shape)]),
      tflite: op('BROADCAST_TO', [x, i32(shape)]),
    });
  },

  triangle(draw) {
    const x = draw.take({ dtypes: ['float32', 'int64'], ranks: [2, 3, 4], mayBeEmpty: true });
    const onnx = op('Trilu', [x, i64(draw.integer(-3, 3))], { upper: draw.integer(0, 1) });
    draw.add({ shape: x.shape, moves: x, onnx });
  },
};

const shapeInTflite = (x) =>
  op('SHAPE', [x], { dtype: 'int32', results: [{ shape: [x.shape.length] }] });
