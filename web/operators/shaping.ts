// Operators that move elements. They take every dtype, and carry quantisation and the rest along.

import { createTensor } from '../create.ts';
import type { DType } from '../dtype.ts';
import { invalidArgument, LanewiseError, show } from '../errors.ts';
import { Tensor } from '../tensor.ts';
import type { Nested, Scalar } from '../values.ts';
import {
  type Axes,
  axisOf,
  choice,
  given,
  integer,
  integers,
  list,
  listOf,
  named,
  run,
  runMany,
  temporary,
} from './call.ts';
import { promoted, scalar } from './promotion.ts';

const MOST_PARTS = 2 ** 18;
const FAR = Number.MAX_SAFE_INTEGER;

function tensorsOf<T extends Tensor>(tensors: readonly T[]): T[] {
  if (Array.isArray(tensors) && tensors.length > 0) return Array.from<T, T>(tensors, given);
  return invalidArgument(`expected a list of tensors, got ${show(tensors)}`);
}

function indicesOf(indices: Tensor | Nested<number>): Tensor {
  return indices instanceof Tensor ? indices : temporary(createTensor(indices, { dtype: 'int64' }));
}

/** One dimension may be -1, which stands for the rest. */
export function reshape<D extends DType>(x: Tensor<D>, shape: readonly number[]): Tensor<D> {
  return named('reshape', () => run('Reshape', [given(x), integers(shape)]));
}

/** Drops axes of length one: by default, all of them. */
export function squeeze<D extends DType>(x: Tensor<D>, axes?: Axes): Tensor<D> {
  return named('squeeze', () =>
    run('Squeeze', [given(x), axes === undefined ? null : listOf(axes)]),
  );
}

/** `axes` are where the result has new axes of length one. */
export function expandDims<D extends DType>(x: Tensor<D>, axes: Axes = 0): Tensor<D> {
  return named('expandDims', () => run('Unsqueeze', [given(x), listOf(axes)]));
}

/** By default, reverses the axes. */
export function transpose<D extends DType>(
  x: Tensor<D>,
  permutation?: readonly number[],
): Tensor<D> {
  return named('transpose', () =>
    run('Transpose', [given(x)], list(permutation ?? x.shape.map((_, axis) => -1 - axis))),
  );
}

export function broadcastTo<D extends DType>(x: Tensor<D>, shape: readonly number[]): Tensor<D> {
  return named('broadcastTo', () => {
    const result = run<D>('Expand', [given(x), integers(shape)]);
    if (String(result.shape) === String(shape)) return result;
    throw new LanewiseError(
      'SHAPE_MISMATCH',
      `cannot broadcast ${show(x.shape)} to ${show(shape)}`,
    );
  });
}

/** Python's `x[start:end:step]` on each of the leading axes. An end that is left out is open. */
export function slice<D extends DType>(
  x: Tensor<D>,
  starts: readonly number[],
  ends?: readonly number[],
  steps?: readonly number[],
): Tensor<D> {
  return named('slice', () => {
    const open = integers(starts).map((_, axis) => ((steps?.[axis] ?? 1) < 0 ? -FAR : FAR));
    return run('Slice', [
      given(x),
      starts,
      integers(ends ?? open),
      null,
      steps ? integers(steps) : null,
    ]);
  });
}

/** NumPy's `take`. A negative index counts from the end, and one out of range is an error. */
export function gather<D extends DType>(
  x: Tensor<D>,
  indices: Tensor | Nested<number>,
  axis = 0,
): Tensor<D> {
  return named('gather', () => run('Gather', [given(x), indicesOf(indices)], [integer(axis)]));
}

/** Takes one element for each index, such as those from `argsort`. */
export function takeAlongAxis<D extends DType>(
  x: Tensor<D>,
  indices: Tensor | Nested<number>,
  axis = -1,
): Tensor<D> {
  return named('takeAlongAxis', () =>
    run('GatherElements', [given(x), indicesOf(indices)], [integer(axis)]),
  );
}

/** Into a count of equal parts, or into parts of the given sizes, where one -1 takes the rest. */
export function split<D extends DType>(
  x: Tensor<D>,
  countOrSizes: number | readonly number[],
  axis = 0,
): Tensor<D>[] {
  return named('split', () => {
    const sizes = typeof countOrSizes === 'number' ? null : integers(countOrSizes);
    const count = sizes?.length ?? integer(countOrSizes as number);
    if (count < 1 || count > MOST_PARTS) {
      invalidArgument(`expected 1 to ${MOST_PARTS} parts, got ${count}`);
    }
    return runMany('Split', [given(x), sizes], [integer(axis)], count);
  });
}

export function concat<D extends DType>(tensors: readonly Tensor<D>[], axis = 0): Tensor<D> {
  return named('concat', () => run('Concat', promoted(tensorsOf(tensors)), [integer(axis)]));
}

/** Joins tensors of one shape along a new axis. */
export function stack<D extends DType>(tensors: readonly Tensor<D>[], axis = 0): Tensor<D> {
  return named('stack', () =>
    concat(
      tensorsOf(tensors).map((x) => expandDims(x, integer(axis))),
      axis,
    ),
  );
}

/** The slices along an axis, without that axis. */
export function unstack<D extends DType>(x: Tensor<D>, axis = 0): Tensor<D>[] {
  return named('unstack', () => {
    const count = given(x).shape[axisOf(axis, x.shape.length)];
    return count ? split(x, count, axis).map((part) => squeeze(part, axis)) : [];
  });
}

/** Repeats the whole tensor. The shorter of its shape and `repeats` gets leading ones. */
export function tile<D extends DType>(x: Tensor<D>, repeats: Axes): Tensor<D> {
  return named('tile', () => {
    const rank = Math.max(given(x).shape.length, listOf(repeats).length);
    const extend = (items: readonly number[]) => [
      ...Array<number>(rank - items.length).fill(1),
      ...items,
    ];
    return run('Tile', [reshape(x, extend(x.shape)), extend(listOf(repeats))]);
  });
}

const PAD_MODES = ['constant', 'edge', 'reflect', 'symmetric', 'wrap'] as const;

export interface PadOptions {
  /** NumPy's modes of these names. */
  mode?: (typeof PAD_MODES)[number];
  /** For the constant mode. By default zero, or the empty string. */
  value?: Scalar;
}

/** `widths` has a pair for each axis. A negative width crops. */
export function pad<D extends DType>(
  x: Tensor<D>,
  widths: readonly (readonly [before: number, after: number])[],
  options?: PadOptions,
): Tensor<D> {
  const { mode = 'constant', value } = { ...options };
  return named('pad', () => {
    if (
      !Array.isArray(widths) ||
      Array.from<number[]>(widths).some((pair) => integers(pair).length !== 2)
    ) {
      invalidArgument(`expected a [before, after] pair for each axis, got ${show(widths)}`);
    }
    const pairs: readonly (readonly [number, number])[] = widths;
    const flat = [...pairs.map(([before]) => before), ...pairs.map(([, after]) => after)];
    const { dtype } = given(x);
    return run(
      'Pad',
      [x, value === undefined ? null : scalar(value, dtype), flat],
      [choice(mode, PAD_MODES)],
    );
  });
}
