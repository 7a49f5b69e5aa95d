import type { DType } from './dtype.ts';
import { sizeOf } from './shape.ts';
import type { ValueOf } from './values.ts';

/** A tensor with more elements shows only the ends of each axis. */
const MOST_SHOWN = 200;
const END_LENGTH = 3;

function formatNumber(value: number, dtype: DType): string {
  if (Object.is(value, -0)) return '-0';
  if (dtype === 'float64' || dtype === 'complex128' || Number.isSafeInteger(value)) {
    return String(value);
  }
  // The fewest digits that give the same float32: 0.1, and not 0.10000000149011612.
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Object.is(Math.fround(short), value)) return String(short);
  }
}

function formatValue(value: ValueOf<DType>, dtype: DType): string {
  if (typeof value === 'number') return formatNumber(value, dtype);
  if (typeof value === 'string') return JSON.stringify(value);
  if (!Array.isArray(value)) return String(value);
  const imaginary = formatNumber(value[1], dtype);
  return `${formatNumber(value[0], dtype)}${imaginary.startsWith('-') ? '' : '+'}${imaginary}i`;
}

/** The elements in nested brackets, with a line for each row and the columns aligned. */
export function formatElements(
  dtype: DType,
  shape: readonly number[],
  valueAt: (index: number) => ValueOf<DType>,
): string {
  const size = sizeOf(shape);
  if (size === 0) return '[]';
  /** Undefined stands for the indices that are left out. */
  const shownOf = (length: number): (number | undefined)[] => {
    if (size <= MOST_SHOWN || length <= 2 * END_LENGTH) return [...Array(length).keys()];
    const first = [...Array(END_LENGTH).keys()];
    return [...first, undefined, ...first.map((index) => length - END_LENGTH + index)];
  };
  let width = 0;
  const format = (depth: number, offset: number): string => {
    const length = shape[depth];
    if (length === undefined) {
      const text = formatValue(valueAt(offset), dtype);
      if (shape.length > 1) width = Math.max(width, text.length);
      return text.padStart(width);
    }
    const items = shownOf(length).map((index) =>
      index === undefined ? '…' : format(depth + 1, offset * length + index),
    );
    return `[${items.join(depth === shape.length - 1 ? ', ' : `,\n${' '.repeat(depth + 1)}`)}]`;
  };
  // The first pass finds the width.
  format(0, 0);
  return format(0, 0);
}
