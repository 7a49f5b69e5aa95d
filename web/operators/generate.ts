// Operators that make a tensor from a description of it.

import { createTensor, type DTypeOf } from '../create.ts';
import { checkDtype, type DType } from '../dtype.ts';
import { Tensor } from '../tensor.ts';
import type { Scalar } from '../values.ts';
import { integers, named, run, temporary } from './call.ts';
import { scalar } from './promotion.ts';

/** Numbers, or a vector of integers. */
type ShapeSource = readonly number[] | Tensor;

function filled<D extends DType>(
  shape: ShapeSource,
  element: ReturnType<typeof scalar>,
): Tensor<D> {
  return run('ConstantOfShape', [element, shape instanceof Tensor ? shape : integers(shape)]);
}

/** A complex value is a pair. Without a dtype, the value picks one as in `tensor()`. */
export function constantOfShape<
  Value extends Scalar | readonly [number, number],
  D extends DType = DTypeOf<Value>,
>(shape: ShapeSource, value: Value, dtype?: D): Tensor<D> {
  return named('constantOfShape', () => {
    const isPlain = dtype !== undefined && !Array.isArray(value);
    return filled(
      shape,
      isPlain
        ? scalar(value as Scalar, checkDtype(dtype))
        : temporary(createTensor(value, { dtype })),
    );
  });
}

export function zeros<D extends DType = 'float32'>(shape: ShapeSource, dtype?: D): Tensor<D> {
  return named('zeros', () => constantOfShape(shape, dtype === 'string' ? '' : 0, dtype));
}

export function ones<D extends DType = 'float32'>(shape: ShapeSource, dtype?: D): Tensor<D> {
  return named('ones', () => constantOfShape(shape, 1, dtype));
}

/** From `start` up to `stop`, which is left out. With one argument, from zero up to that. */
export function arange<D extends DType = 'float32'>(
  start: number | bigint,
  stop?: number | bigint,
  step: number | bigint = 1,
  dtype?: D,
): Tensor<D> {
  const bounds = stop === undefined ? [0, start, step] : [start, stop, step];
  return named('arange', () =>
    run(
      'Range',
      bounds.map((bound) => scalar(bound, checkDtype(dtype ?? 'float32'))),
    ),
  );
}
