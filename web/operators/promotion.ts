// Which dtype an operator computes in. docs/tensors.md has this as a table.

import { createTensor } from '../create.ts';
import { type DType, DTYPES, isNarrow, type Kind } from '../dtype.ts';
import { invalidArgument, LanewiseError, show } from '../errors.ts';
import { Tensor } from '../tensor.ts';
import { checkValue, type Scalar } from '../values.ts';
import { code, Literal, run, temporary } from './call.ts';

/** A plain value takes its dtype from the tensors beside it. */
export type Operand = Tensor | Scalar;

type Inexact = Extract<DType, `${string}float${string}` | `complex${string}`>;
/** Integers and bool become float32. */
export type Floating<D extends DType> = D extends Inexact ? D : 'float32';

/** The dtype of a result, where the types of the operands settle it. */
export type Promoted<A extends Operand, B extends Operand> = [A, B] extends [
  Tensor<infer Left>,
  Tensor<infer Right>,
]
  ? [Left, Right] extends [Right, Left]
    ? Left
    : DType
  : Extract<A | B, Tensor> extends Tensor<infer Only extends Inexact>
    ? Only
    : DType;

const LEVELS: Record<Kind, number> = {
  bool: 0,
  unsigned: 1,
  signed: 1,
  float: 2,
  complex: 3,
  string: 4,
};
const SIGNED_ABOVE: Partial<Record<DType, DType>> = {
  uint8: 'int16',
  uint16: 'int32',
  uint32: 'int64',
};

/** The dtype in which tensors of two dtypes combine. */
export function promoteTypes(a: DType, b: DType): DType {
  if (a === b) return a;
  if ([a, b].some((dtype) => dtype === 'string' || isNarrow(dtype))) {
    throw new LanewiseError('TYPE_MISMATCH', `${a} and ${b} have no common dtype; cast one first`);
  }
  const [left, right] = [DTYPES[a], DTYPES[b]];
  if (LEVELS[left.kind] !== LEVELS[right.kind]) {
    const higher = LEVELS[left.kind] > LEVELS[right.kind] ? a : b;
    return higher === 'complex64' && (a === 'float64' || b === 'float64') ? 'complex128' : higher;
  }
  if (left.kind === right.kind) {
    return left.bytes === right.bytes ? 'float32' : left.bytes > right.bytes ? a : b;
  }
  const [signed, unsigned] = left.kind === 'signed' ? [a, b] : [b, a];
  return promoteTypes(signed, SIGNED_ABOVE[unsigned] ?? 'float64');
}

export function floating(dtype: DType): DType {
  return LEVELS[DTYPES[dtype].kind] < LEVELS.float ? 'float32' : dtype;
}

/** A plain value changes the dtype of tensors only if it is of a higher kind. */
function withPlain(dtype: DType | undefined, value: Scalar): DType {
  switch (typeof value) {
    case 'number':
      if (!dtype || !Number.isInteger(value)) return floating(dtype ?? 'float32');
      return dtype === 'bool' ? 'int32' : dtype;
    case 'bigint':
      return !dtype || dtype === 'bool' ? 'int64' : dtype;
    case 'boolean':
      return dtype ?? 'bool';
    case 'string':
      return dtype ?? 'string';
    default:
      return invalidArgument(`expected a tensor or a plain value, got ${show(value)}`);
  }
}

export function commonType(operands: readonly Operand[]): DType {
  let dtype: DType | undefined;
  for (const operand of operands) {
    if (operand instanceof Tensor) dtype = promoteTypes(dtype ?? operand.dtype, operand.dtype);
  }
  for (const operand of operands) {
    if (!(operand instanceof Tensor)) dtype = withPlain(dtype, operand);
  }
  return dtype ?? invalidArgument('expected at least one tensor');
}

/** A plain value as a scalar of `dtype`, which must hold it. */
export function scalar(value: Scalar, dtype: DType): Tensor | Literal {
  const { kind } = DTYPES[dtype];
  if (kind === 'string' || (typeof value === 'bigint' && LEVELS[kind] < LEVELS.float)) {
    return temporary(createTensor(value, { dtype }));
  }
  const number = typeof value === 'bigint' || typeof value === 'boolean' ? Number(value) : value;
  checkValue(number, dtype);
  return new Literal(dtype, number as number);
}

/** For an operator whose inputs must have one dtype. */
export function converted(operand: Operand, dtype: DType): Tensor | Literal {
  if (!(operand instanceof Tensor)) return scalar(operand, dtype);
  return operand.dtype === dtype ? operand : run('Cast', [operand], [code(dtype)]);
}

export function promoted(operands: readonly Operand[]): (Tensor | Literal)[] {
  const dtype = commonType(operands);
  return operands.map((operand) => converted(operand, dtype));
}

/** Whether each number is other than zero. */
export function truth(operand: Operand): Tensor<'bool'> {
  const dtype = commonType([operand]);
  if (dtype === 'string') {
    throw new LanewiseError('TYPE_MISMATCH', 'a string is neither true nor false');
  }
  const source = converted(operand, dtype);
  return source instanceof Tensor && dtype === 'bool'
    ? (source as Tensor<'bool'>)
    : run('Cast', [source], [code('bool')]);
}
