/** A Markdown table that also reads well in a terminal. Columns after the text ones align right. */
export function formatTable(header: string[], rows: string[][], textColumns = 1): string {
  const widths = header.map((title, column) =>
    Math.max(3, title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const rule = widths.map((width, column) =>
    (column < textColumns ? '-' : ':').padStart(width, '-'),
  );
  const formatRow = (row: string[]) =>
    widths.map((width, column) => {
      const cell = row[column] ?? '';
      return column < textColumns ? cell.padEnd(width) : cell.padStart(width);
    });
  return [header, rule, ...rows].map((row) => `| ${formatRow(row).join(' | ')} |`).join('\n');
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(0)}%`;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(sum(values.map(Math.log)) / values.length);
}
