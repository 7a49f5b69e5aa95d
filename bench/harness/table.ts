// Markdown tables that also read well in a terminal. Columns after the text ones align right.
import type { Options } from './suite.ts';

function formatRow(row: readonly string[], widths: number[], textColumns: number): string {
  const cells = widths.map((width, column) => {
    const cell = row[column] ?? '';
    return column < textColumns ? cell.padEnd(width) : cell.padStart(width);
  });
  return `| ${cells.join(' | ')} |`;
}

function widthsOf(header: readonly string[], rows: readonly string[][], least: number): number[] {
  return header.map((title, column) =>
    Math.max(least, title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
}

function ruleFor(widths: number[], textColumns: number): string[] {
  return widths.map((width, column) => (column < textColumns ? '-' : ':').padStart(width, '-'));
}

export function formatTable(header: string[], rows: string[][], textColumns = 1): string {
  const widths = widthsOf(header, rows, 3);
  return [header, ruleFor(widths, textColumns), ...rows]
    .map((row) => formatRow(row, widths, textColumns))
    .join('\n');
}

export interface Case {
  name: string;
  peer: string;
}

/** How to write each cell of a row, by the title of its column. */
export type Columns<Row> = Record<string, (row: Row) => string>;

/**
 * Measures each case, and prints its row at once. A case that fails gives no row and fails the
 * command, but only after the others have run.
 */
export async function tabulate<Item extends Case, Result>(
  cases: readonly Item[],
  measure: (item: Item) => Promise<Result>,
  columns: Columns<Item & Result>,
  { print }: Options,
): Promise<(Item & Result)[]> {
  const header = ['Name', 'Peer', ...Object.keys(columns)];
  const labelsOf = ({ name, peer }: Item) => [name, peer];
  const widths = widthsOf(header, cases.map(labelsOf), 6);
  const printRow = (row: readonly string[]) => {
    print(formatRow(row, widths, 2));
  };
  [header, ruleFor(widths, 2)].forEach(printRow);

  const rows = [];
  for (const item of cases) {
    try {
      const row = { ...item, ...(await measure(item)) };
      printRow([...labelsOf(item), ...Object.values(columns).map((cell) => cell(row))]);
      rows.push(row);
    } catch (error) {
      printRow([...labelsOf(item), 'failed']);
      console.error(`${item.name}: ${String(error)}`);
      process.exitCode = 1;
    }
  }
  print('');
  return rows;
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(0)}%`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}x`;
}

/** Three significant digits, or all those before the point. */
export function rounded(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
