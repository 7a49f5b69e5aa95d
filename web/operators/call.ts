// How an eager operator reaches the core. `bindings/eager.cpp` is the other side.

import { checked, core, passArguments, receiveTensors } from '../boundary.ts';
import { type DType, DTYPE_NAMES } from '../dtype.ts';
import { invalidArgument, renamed, show } from '../errors.ts';
import { Elements } from '../residency.ts';
import { Tensor } from '../tensor.ts';

/** One number of a dtype, which crosses without a tensor being made for it. */
export class Literal {
  constructor(
    readonly dtype: DType,
    readonly value: number,
  ) {}
}

/** A list of integers becomes an int64 vector. */
type Input = Tensor | Literal | readonly number[] | null;

const FORMS = { absent: 0, tensor: 1, integers: 2, scalar: 3 };

/** The row of each operator in the core's table, by name. */
const rows = new Map<string, number>();
/** The tensors made since the outermost `named` began. */
let made: Tensor[] | undefined;

function rowOf(operator: string): number {
  let row = rows.get(operator);
  if (row !== undefined) return row;
  row = checked(core().findOperator(new TextEncoder().encode(operator)));
  rows.set(operator, row);
  return row;
}

/** Runs a row of `src/ops/table.cpp`, which says what its attributes are. */
export function runMany<D extends DType>(
  operator: string,
  inputs: readonly Input[],
  attributes: readonly number[],
  outputCount: number,
): [Tensor<D>, ...Tensor<D>[]] {
  const row = rowOf(operator);
  const lent: Elements[] = [];
  for (const input of inputs) if (input instanceof Tensor) lent.push(Tensor.elementsOf(input));
  const results = Elements.lend(lent, (handles) => {
    const numbers = [attributes.length];
    for (const attribute of attributes) numbers.push(attribute);
    numbers.push(inputs.length);
    let next = 0;
    for (const input of inputs) {
      if (input instanceof Tensor) numbers.push(FORMS.tensor, handles[next++] ?? 0);
      else if (input instanceof Literal) numbers.push(FORMS.scalar, code(input.dtype), input.value);
      else if (input === null) numbers.push(FORMS.absent);
      else for (const number of [FORMS.integers, ...list(input)]) numbers.push(number);
    }
    passArguments(numbers);
    return receiveTensors(core().runOperator(row, outputCount));
  });
  return results.map((heap) => temporary(Tensor.adopt<D>(heap))) as [Tensor<D>, ...Tensor<D>[]];
}

export function run<D extends DType>(
  operator: string,
  inputs: readonly Input[],
  attributes: readonly number[] = [],
): Tensor<D> {
  return runMany<D>(operator, inputs, attributes, 1)[0];
}

/** Has `named` free a tensor, unless it is a result. */
export function temporary<T extends Tensor>(tensor: T): T {
  made?.push(tensor);
  return tensor;
}

/**
 * The body of every operator. It starts each error with the name that the user called, and frees
 * the tensors that it made on the way to its result: one tensor, or a list or record of them.
 */
export function named<Result>(name: string, body: () => Result): Result {
  if (made) return body();
  const tensors: Tensor[] = (made = []);
  let result: Result | undefined;
  try {
    return (result = body());
  } catch (error) {
    throw renamed(error, name);
  } finally {
    made = undefined;
    if (tensors.length > 1 || tensors[0] !== result) {
      const kept = new Set(result instanceof Tensor ? [result] : Object.values(result ?? {}));
      for (const tensor of tensors) if (!kept.has(tensor)) tensor.dispose();
    }
  }
}

// Each of these checks one argument of a caller's, and gives it as it crosses.

export function given<T extends Tensor>(value: T): T {
  Tensor.elementsOf(value);
  return value;
}

export function integer(value: number): number {
  return Number.isSafeInteger(value)
    ? value
    : invalidArgument(`expected an integer, got ${show(value)}`);
}

export function integers(values: readonly number[]): readonly number[] {
  if (Array.isArray(values) && Array.from(values).every(Number.isSafeInteger)) {
    return values as number[];
  }
  return invalidArgument(`expected a list of integers, got ${show(values)}`);
}

export type Axes = number | readonly number[];

export function listOf(axes: Axes): readonly number[] {
  return integers(typeof axes === 'number' ? [axes] : axes);
}

export function list(values: readonly number[]): number[] {
  return [integers(values).length, ...values];
}

export function real(value: number): number {
  if (typeof value === 'number' && !Number.isNaN(value)) return value;
  return invalidArgument(`expected a number, got ${show(value)}`);
}

export function flag(value: boolean): number {
  return typeof value === 'boolean'
    ? Number(value)
    : invalidArgument(`expected a boolean, got ${show(value)}`);
}

/** The index of a value among the names of an enumeration. */
export function choice<Name extends string>(value: Name, names: readonly Name[]): number {
  const index = names.indexOf(value);
  return index >= 0 ? index : invalidArgument(`${show(value)} is not one of ${names.join(', ')}`);
}

export function code(dtype: DType): number {
  return choice(dtype, DTYPE_NAMES);
}

/** Counts a negative axis from the end. */
export function axisOf(axis: number, rank: number): number {
  if (integer(axis) >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  return invalidArgument(`axis ${axis} is out of range for rank ${rank}`);
}
