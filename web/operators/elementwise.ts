// Functions of each element. The operands of binary ones broadcast, as in NumPy.

import type { DType } from '../dtype.ts';
import { Tensor } from '../tensor.ts';
import { code, flag, given, named, real, run } from './call.ts';
import {
  commonType,
  type Floating,
  floating,
  type Operand,
  type Promoted,
  promoted,
  scalar,
  truth,
} from './promotion.ts';

type Unary = <D extends DType>(x: Tensor<D>) => Tensor<D>;
type FloatUnary = <D extends DType>(x: Tensor<D>) => Tensor<Floating<D>>;
type Test = (x: Tensor) => Tensor<'bool'>;
type Binary = <A extends Operand, B extends Operand>(a: A, b: B) => Tensor<Promoted<A, B>>;
type FloatBinary = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
) => Tensor<Floating<Promoted<A, B>>>;
type Comparison = (a: Operand, b: Operand) => Tensor<'bool'>;
type Magnitude<D extends DType> = D extends 'complex64'
  ? 'float32'
  : D extends 'complex128'
    ? 'float64'
    : D;

function unary<D extends DType>(name: string, x: Tensor): Tensor<D> {
  return named(name, () => run(name, [x], [code(given(x).dtype), 0, 0]));
}

function floatUnary<D extends DType>(name: string, x: Tensor, alpha = 0, beta = 0): Tensor<D> {
  return named(name, () =>
    run(name, [x], [code(floating(given(x).dtype)), real(alpha), real(beta)]),
  );
}

function binary<D extends DType>(
  name: string,
  a: Operand,
  b: Operand,
  asFloats = false,
): Tensor<D> {
  return named(name, () => {
    const dtype = asFloats ? floating(commonType([a, b])) : commonType([a, b]);
    const left = a instanceof Tensor ? a : scalar(a, dtype);
    const right = b instanceof Tensor ? b : scalar(b, dtype);
    return run(name, [left, right], [code(dtype), 0, 0]);
  });
}

function logical(name: string, bitwise: string, a: Operand, b: Operand): Tensor<'bool'> {
  return named(name, () => binary(bitwise, truth(a), truth(b)));
}

export const abs = <D extends DType>(x: Tensor<D>): Tensor<Magnitude<D>> => unary('abs', x);
export const neg: Unary = (x) => unary('neg', x);
export const sign: Unary = (x) => unary('sign', x);
export const square: Unary = (x) => unary('square', x);
export const floor: Unary = (x) => unary('floor', x);
export const ceil: Unary = (x) => unary('ceil', x);
/** Ties go to the even number. */
export const round: Unary = (x) => unary('round', x);
export const trunc: Unary = (x) => unary('trunc', x);
export const relu: Unary = (x) => unary('relu', x);
export const bitwiseNot: Unary = (x) => unary('bitwiseNot', x);

export const sqrt: FloatUnary = (x) => floatUnary('sqrt', x);
export const rsqrt: FloatUnary = (x) => floatUnary('rsqrt', x);
export const reciprocal: FloatUnary = (x) => floatUnary('reciprocal', x);
export const exp: FloatUnary = (x) => floatUnary('exp', x);
export const expm1: FloatUnary = (x) => floatUnary('expm1', x);
export const log: FloatUnary = (x) => floatUnary('log', x);
export const log1p: FloatUnary = (x) => floatUnary('log1p', x);
export const log2: FloatUnary = (x) => floatUnary('log2', x);
export const log10: FloatUnary = (x) => floatUnary('log10', x);
export const sin: FloatUnary = (x) => floatUnary('sin', x);
export const cos: FloatUnary = (x) => floatUnary('cos', x);
export const tan: FloatUnary = (x) => floatUnary('tan', x);
export const asin: FloatUnary = (x) => floatUnary('asin', x);
export const acos: FloatUnary = (x) => floatUnary('acos', x);
export const atan: FloatUnary = (x) => floatUnary('atan', x);
export const sinh: FloatUnary = (x) => floatUnary('sinh', x);
export const cosh: FloatUnary = (x) => floatUnary('cosh', x);
export const tanh: FloatUnary = (x) => floatUnary('tanh', x);
export const asinh: FloatUnary = (x) => floatUnary('asinh', x);
export const acosh: FloatUnary = (x) => floatUnary('acosh', x);
export const atanh: FloatUnary = (x) => floatUnary('atanh', x);
export const erf: FloatUnary = (x) => floatUnary('erf', x);
export const sigmoid: FloatUnary = (x) => floatUnary('sigmoid', x);
export const softplus: FloatUnary = (x) => floatUnary('softplus', x);
export const silu: FloatUnary = (x) => floatUnary('silu', x);
export const hardSwish: FloatUnary = (x) => floatUnary('hardSwish', x);

/** `approximate` takes the form with tanh. */
export function gelu<D extends DType>(
  x: Tensor<D>,
  options?: { approximate?: boolean },
): Tensor<Floating<D>> {
  const { approximate = false } = { ...options };
  return named('gelu', () => floatUnary(flag(approximate) ? 'geluTanh' : 'gelu', x));
}

export function leakyRelu<D extends DType>(x: Tensor<D>, alpha = 0.01): Tensor<Floating<D>> {
  return floatUnary('leakyRelu', x, alpha);
}

export function elu<D extends DType>(x: Tensor<D>, alpha = 1): Tensor<Floating<D>> {
  return floatUnary('elu', x, alpha);
}

/** `alpha * x + beta`, clipped to [0, 1]. */
export function hardSigmoid<D extends DType>(
  x: Tensor<D>,
  alpha = 0.2,
  beta = 0.5,
): Tensor<Floating<D>> {
  return floatUnary('hardSigmoid', x, alpha, beta);
}

export const isNaN: Test = (x) => unary('isNaN', x);
export const isInf: Test = (x) => unary('isInf', x);
export const logicalNot: Test = (x) => unary('logicalNot', x);

export const add: Binary = (a, b) => binary('add', a, b);
export const sub: Binary = (a, b) => binary('sub', a, b);
export const mul: Binary = (a, b) => binary('mul', a, b);
/** Rounds the quotient down. An integer divided by zero gives zero. */
export const floorDiv: Binary = (a, b) => binary('floorDiv', a, b);
/** The remainder with the sign of the divisor. */
export const mod: Binary = (a, b) => binary('mod', a, b);
/** The remainder with the sign of the dividend. */
export const fmod: Binary = (a, b) => binary('fmod', a, b);
export const pow: Binary = (a, b) => binary('pow', a, b);
export const minimum: Binary = (a, b) => binary('minimum', a, b);
export const maximum: Binary = (a, b) => binary('maximum', a, b);
/** `a`, times `b` where it is negative. */
export const prelu: Binary = (a, b) => binary('prelu', a, b);
export const bitwiseAnd: Binary = (a, b) => binary('bitwiseAnd', a, b);
export const bitwiseOr: Binary = (a, b) => binary('bitwiseOr', a, b);
export const bitwiseXor: Binary = (a, b) => binary('bitwiseXor', a, b);
export const leftShift: Binary = (a, b) => binary('leftShift', a, b);
export const rightShift: Binary = (a, b) => binary('rightShift', a, b);
/** True division: integers give float32. */
export const div: FloatBinary = (a, b) => binary('div', a, b, true);
export const atan2: FloatBinary = (a, b) => binary('atan2', a, b, true);

export const equal: Comparison = (a, b) => binary('equal', a, b);
export const notEqual: Comparison = (a, b) => binary('notEqual', a, b);
export const less: Comparison = (a, b) => binary('less', a, b);
export const lessEqual: Comparison = (a, b) => binary('lessEqual', a, b);
export const greater: Comparison = (a, b) => binary('greater', a, b);
export const greaterEqual: Comparison = (a, b) => binary('greaterEqual', a, b);
export const logicalAnd: Comparison = (a, b) => logical('logicalAnd', 'bitwiseAnd', a, b);
export const logicalOr: Comparison = (a, b) => logical('logicalOr', 'bitwiseOr', a, b);
export const logicalXor: Comparison = (a, b) => logical('logicalXor', 'bitwiseXor', a, b);

/** `a` where the bool tensor `condition` holds, and `b` elsewhere. */
export function where<A extends Operand, B extends Operand>(
  condition: Tensor,
  a: A,
  b: B,
): Tensor<Promoted<A, B>> {
  return named('where', () => run('Where', [given(condition), ...promoted([a, b])]));
}

/** A bound that is null is not applied. */
export function clip<D extends DType, Bound extends Operand>(
  x: Tensor<D>,
  min: Bound | null,
  max: Bound | null = null,
): Tensor<Promoted<Tensor<D>, Bound>> {
  return named('clip', () => {
    const raised = binary('maximum', given(x), min ?? x);
    return binary('minimum', raised, max ?? raised);
  });
}

/** Floats round to the nearest, and truncate to integers. Integers wrap. */
export function cast<D extends DType>(x: Tensor, dtype: D): Tensor<D> {
  return named('cast', () => run('Cast', [given(x)], [code(dtype)]));
}
