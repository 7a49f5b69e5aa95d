// Operators along axes. Without an axis, a reduction covers the whole tensor.

import { type DType, DTYPES } from '../dtype.ts';
import { LanewiseError, show } from '../errors.ts';
import type { Tensor } from '../tensor.ts';
import { type Axes, code, flag, given, integer, listOf, named, real, run } from './call.ts';
import {
  abs,
  add,
  cast,
  equal,
  isInf,
  isNaN,
  lessEqual,
  logicalAnd,
  logicalNot,
  logicalOr,
  mul,
  sub,
} from './elementwise.ts';
import { converted, type Floating, floating, truth } from './promotion.ts';
import { reshape, takeAlongAxis } from './shaping.ts';

export interface ReduceOptions {
  /** Leave each reduced axis in the result, with length one. */
  keepDims?: boolean;
}

/** Integers add up in 64 bits, as in NumPy. */
type Total<D extends DType> = D extends `uint${string}`
  ? 'uint64'
  : D extends 'bool' | `int${string}`
    ? 'int64'
    : D;

type Totalling = <D extends DType>(
  x: Tensor<D>,
  axis?: Axes,
  options?: ReduceOptions,
) => Tensor<Total<D>>;
type Averaging = <D extends DType>(
  x: Tensor<D>,
  axis?: Axes,
  options?: ReduceOptions,
) => Tensor<Floating<D>>;
type Selecting = <D extends DType>(x: Tensor<D>, axis?: Axes, options?: ReduceOptions) => Tensor<D>;
type Testing = (x: Tensor, axis?: Axes, options?: ReduceOptions) => Tensor<'bool'>;
type Locating = (x: Tensor, axis?: number, options?: ReduceOptions) => Tensor<'int64'>;

function total(dtype: DType): DType {
  const { kind } = DTYPES[dtype];
  return kind === 'unsigned' ? 'uint64' : kind === 'signed' || kind === 'bool' ? 'int64' : dtype;
}

const REDUCTIONS = {
  sum: { operator: 'ReduceSum', resultOf: total },
  prod: { operator: 'ReduceProduct', resultOf: total },
  mean: { operator: 'ReduceMean', resultOf: floating },
  max: { operator: 'ReduceMax', resultOf: (dtype: DType) => dtype },
  min: { operator: 'ReduceMin', resultOf: (dtype: DType) => dtype },
};

function reduce<D extends DType>(
  name: keyof typeof REDUCTIONS,
  x: Tensor,
  axis: Axes | undefined,
  options?: ReduceOptions,
): Tensor<D> {
  const { keepDims = false } = { ...options };
  const { operator, resultOf } = REDUCTIONS[name];
  return named(name, () =>
    run(
      operator,
      [given(x), axis === undefined ? null : listOf(axis)],
      [flag(keepDims), code(resultOf(x.dtype))],
    ),
  );
}

function locate(
  name: 'argmax' | 'argmin',
  x: Tensor,
  axis: number | undefined,
  options?: ReduceOptions,
): Tensor<'int64'> {
  const { keepDims = false } = { ...options };
  return named(name, () => {
    if (axis !== undefined) {
      return run(
        'ArgExtreme',
        [given(x)],
        [flag(name === 'argmax'), integer(axis), flag(keepDims)],
      );
    }
    const index = locate(name, reshape(x, [given(x).size]), 0);
    const keptShape = x.shape.map(() => 1);
    return flag(keepDims) ? reshape(index, keptShape) : index;
  });
}

export const sum: Totalling = (x, axis, options) => reduce('sum', x, axis, options);
export const prod: Totalling = (x, axis, options) => reduce('prod', x, axis, options);
export const mean: Averaging = (x, axis, options) => reduce('mean', x, axis, options);
export const max: Selecting = (x, axis, options) => reduce('max', x, axis, options);
export const min: Selecting = (x, axis, options) => reduce('min', x, axis, options);
export const any: Testing = (x, axis, options) =>
  named('any', () => max(truth(given(x)), axis, options));
export const all: Testing = (x, axis, options) =>
  named('all', () => min(truth(given(x)), axis, options));
/** The first of equal elements, or the first NaN. Without an axis, the index is row-major. */
export const argmax: Locating = (x, axis, options) => locate('argmax', x, axis, options);
export const argmin: Locating = (x, axis, options) => locate('argmin', x, axis, options);

/** Without an axis, runs over the flattened tensor. `exclusive` leaves each element out of its sum. */
export function cumsum<D extends DType>(
  x: Tensor<D>,
  axis?: number,
  options?: { exclusive?: boolean; reverse?: boolean },
): Tensor<Total<D>> {
  const { exclusive = false, reverse = false } = { ...options };
  return named('cumsum', () => {
    const terms = converted(
      axis === undefined ? reshape(x, [given(x).size]) : given(x),
      total(x.dtype),
    );
    return run('CumSum', [terms, [axis ?? 0]], [flag(exclusive), flag(reverse)]);
  });
}

/** The `k` largest elements along an axis, from the largest on. Of equal ones, the earlier is first. */
export function topk<D extends DType>(
  x: Tensor<D>,
  k: number,
  axis = -1,
  options?: { largest?: boolean },
): { values: Tensor<D>; indices: Tensor<'int64'> } {
  const { largest = true } = { ...options };
  return named('topk', () => {
    const indices = run<'int64'>('TopK', [given(x), [integer(k)]], [integer(axis), flag(largest)]);
    return { values: takeAlongAxis(x, indices, axis), indices };
  });
}

/** The sort is stable, and a NaN is larger than every number. */
export function argsort(x: Tensor, axis = -1, options?: { descending?: boolean }): Tensor<'int64'> {
  const { descending = false } = { ...options };
  return named('argsort', () => run('TopK', [given(x)], [integer(axis), flag(descending)]));
}

export function sort<D extends DType>(
  x: Tensor<D>,
  axis = -1,
  options?: { descending?: boolean },
): Tensor<D> {
  return named('sort', () => takeAlongAxis(x, argsort(x, axis, options), axis));
}

/**
 * Whether `|a - b| <= atol + rtol * |b|` for every element, as in NumPy. An infinity is close only
 * to itself. The shapes must be the same, and the dtypes need not.
 */
export function allClose(
  a: Tensor,
  b: Tensor,
  options?: { rtol?: number; atol?: number; equalNaN?: boolean },
): boolean {
  const { rtol = 1e-5, atol = 1e-8, equalNaN = false } = { ...options };
  return named('allClose', () => {
    if (String(given(a).shape) !== String(given(b).shape)) {
      throw new LanewiseError(
        'SHAPE_MISMATCH',
        `shapes ${show(a.shape)} and ${show(b.shape)} differ`,
      );
    }
    if (a.dtype === 'string' || b.dtype === 'string') return all(equal(a, b)).toArray() === true;
    const widen = (x: Tensor) =>
      cast(x, DTYPES[x.dtype].kind === 'complex' ? 'complex128' : 'float64');
    const [left, right] = [widen(a), widen(b)];
    const distance = abs(sub(left, right));
    const near = lessEqual(distance, add(mul(abs(right), real(rtol)), real(atol)));
    const close = logicalOr(logicalAnd(near, logicalNot(isInf(distance))), equal(left, right));
    const bothNaN = logicalAnd(isNaN(abs(left)), isNaN(abs(right)));
    return all(flag(equalNaN) ? logicalOr(close, bothNaN) : close).toArray() === true;
  });
}
