// All output passes through here, because a model's names come from a file that anyone may have made.

/** What a terminal obeys or hides: C0 and C1 controls, bidirectional marks and their like. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Writes each such character as JSON would escape it, so JSON still parses to the same value. */
export function printable(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNPRINTABLE, (character) => character.split('').map(escape).join(''));
}

export function print(lines: readonly string[]): void {
  console.log(lines.map(printable).join('\n'));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).split('\n'));
}

/** A longer cell sticks out, and does not widen every row. */
const WIDEST_COLUMN = 60;

/** An empty line, a title, and rows in columns. The columns in `rightAligned` hold numbers. */
export function section(title: string, rows: string[][], rightAligned: number[] = []): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells.reduce<number[]>(
    (most, row) => row.map(({ length }, column) => Math.max(most[column] ?? 0, length)),
    [],
  );
  const pad = (cell: string, column: number): string => {
    const width = Math.min(widths[column] ?? 0, WIDEST_COLUMN);
    return rightAligned.includes(column) ? cell.padStart(width) : cell.padEnd(width);
  };
  const lines = cells.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
  return ['', title, ...(lines.length > 0 ? lines : ['  none'])];
}
