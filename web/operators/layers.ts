// The operators of neural networks. An image is channels-last: [batch, spatial..., channels].

import { type DType, DTYPES } from '../dtype.ts';
import type { Tensor } from '../tensor.ts';
import { choice, flag, given, integer, integers, list, named, real, run } from './call.ts';
import { cast, div, maximum, sqrt, square } from './elementwise.ts';
import { converted, type Floating, floating, type Promoted, promoted } from './promotion.ts';
import { sum } from './reductions.ts';

/** One number for every spatial axis, or one for each. */
type PerAxis = number | readonly number[];

export interface WindowOptions {
  strides?: PerAxis;
  dilations?: PerAxis;
  /** `same` pads so that the result is the input over the stride. Numbers pad both sides. */
  padding?: 'valid' | 'same' | PerAxis;
}

export interface ConvOptions extends WindowOptions {
  groups?: number;
  /** One value for each filter. */
  bias?: Tensor;
}

const INTERPOLATIONS = ['nearest', 'linear', 'cubic'] as const;

export interface ResizeOptions {
  method?: (typeof INTERPOLATIONS)[number];
  /** By default, the axes just before the last. */
  axes?: readonly number[];
  /** Line up the centres of the corner pixels, and not the edges of the images. */
  alignCorners?: boolean;
  /** Widen the filter when shrinking. */
  antialias?: boolean;
}

function asFloats(x: Tensor): Tensor {
  return converted(given(x), floating(x.dtype)) as Tensor;
}

function perAxis(value: PerAxis, image: Tensor): readonly number[] {
  const { shape } = given(image);
  return integers(typeof value === 'number' ? shape.slice(2).map(() => value) : value);
}

function windowOf(
  image: Tensor,
  { strides = 1, dilations = 1, padding = 0 }: WindowOptions,
): number[] {
  const pads = typeof padding === 'string' ? [] : perAxis(padding, image);
  const automatic = typeof padding === 'string' ? choice(padding, ['valid', 'same']) : 0;
  return [
    ...[perAxis(strides, image), perAxis(dilations, image), [...pads, ...pads]].flatMap(list),
    automatic,
  ];
}

function pool<D extends DType>(
  x: Tensor,
  averages: boolean,
  size: PerAxis,
  options?: WindowOptions,
): Tensor<D> {
  const window = windowOf(x, { ...options, strides: options?.strides ?? size });
  return run('Pool', [given(x)], [flag(averages), ...list(perAxis(size, x)), ...window]);
}

/** NumPy's `matmul`: leading axes broadcast, and a vector on either side loses its axis. */
export function matmul<A extends Tensor, B extends Tensor>(a: A, b: B): Tensor<Promoted<A, B>> {
  return named('matmul', () => run('MatMul', promoted([given(a), given(b)])));
}

export function softmax<D extends DType>(x: Tensor<D>, axis = -1): Tensor<Floating<D>> {
  return named('softmax', () => run('Softmax', [asFloats(x)], [integer(axis), 0]));
}

export function logSoftmax<D extends DType>(x: Tensor<D>, axis = -1): Tensor<Floating<D>> {
  return named('logSoftmax', () => run('Softmax', [asFloats(x)], [integer(axis), 1]));
}

/** Divides by the Euclidean length along an axis, or by `epsilon` if that is larger. */
export function normalize<D extends DType>(
  x: Tensor<D>,
  axis = -1,
  options?: { epsilon?: number },
): Tensor<Floating<D>> {
  const { epsilon = 1e-12 } = { ...options };
  return named('normalize', () => {
    const floats = asFloats(x);
    // The squares would overflow the floats of fewer bits.
    const wide = DTYPES[floats.dtype].bytes < 4 ? cast(floats, 'float32') : floats;
    const length = sqrt(sum(square(wide), integer(axis), { keepDims: true }));
    const unit = div(wide, maximum(length, real(epsilon)));
    return converted(unit, floats.dtype) as Tensor<Floating<D>>;
  });
}

/** Gives the axes from `axis` on a mean of zero and a variance of one. */
export function layerNorm<D extends DType>(
  x: Tensor<D>,
  axis = -1,
  options?: { epsilon?: number },
): Tensor<Floating<D>> {
  const { epsilon = 1e-5 } = { ...options };
  return named('layerNorm', () => run('LayerNorm', [asFloats(x)], [integer(axis), real(epsilon)]));
}

/** Over one to three spatial axes, with `weights` as [filters, kernel..., channels / groups]. */
export function conv<D extends DType>(
  x: Tensor<D>,
  weights: Tensor,
  options?: ConvOptions,
): Tensor<Floating<D>> {
  return named('conv', () => {
    const { groups = 1, bias } = { ...options };
    const dtype = floating(given(x).dtype);
    const inputs = [x, weights, ...(bias ? [bias] : [])].map((input) =>
      converted(given(input), dtype),
    );
    return run('Conv', inputs, [...windowOf(x, { ...options }), integer(groups), bias ? 1 : 0]);
  });
}

/** The strides are by default the size of the window. */
export function maxPool<D extends DType>(
  x: Tensor<D>,
  size: PerAxis,
  options?: WindowOptions,
): Tensor<D> {
  return named('maxPool', () => pool(x, false, size, options));
}

/** Padding does not count towards the average. */
export function averagePool<D extends DType>(
  x: Tensor<D>,
  size: PerAxis,
  options?: WindowOptions,
): Tensor<Floating<D>> {
  return named('averagePool', () => pool(asFloats(x), true, size, options));
}

/** `sizes` has the new length of each resized axis, such as [height, width]. */
export function resize<D extends DType>(
  x: Tensor<D>,
  sizes: readonly number[],
  options?: ResizeOptions,
): Tensor<D> {
  return named('resize', () => {
    const { method = 'linear', alignCorners = false, antialias = false } = { ...options };
    const axes = options?.axes ?? integers(sizes).map((_, index) => index - sizes.length - 1);
    const sampling = [choice(method, INTERPOLATIONS), flag(alignCorners), flag(antialias)];
    return run('Resize', [given(x), null, null, integers(sizes)], [...sampling, ...list(axes)]);
  });
}
