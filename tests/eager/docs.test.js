import { readFileSync } from 'node:fs';

import * as lanewise from 'lanewise';

const page = readFileSync(new URL('../../docs/tensors.md', import.meta.url), 'utf8');

test('the promotion table says what operators do', () => {
  const KINDS = { b: 'bool', i: 'int', u: 'uint', f: 'float', bf: 'bfloat', c: 'complex' };
  const dtypesIn = (line) =>
    line.match(/[a-z]+\d*/g).map((cell) => cell.replace(/[a-z]+/, (kind) => KINDS[kind]));
  const rows = page.match(/^\| \*\*.*$/gm).map(dtypesIn);
  const samples = rows.map(([dtype]) => lanewise.ones([1], dtype));
  expect(rows).toHaveLength(15);
  for (const combine of [lanewise.mul, (a, b) => lanewise.concat([a, b])]) {
    const results = samples.map((a) => samples.map((b) => combine(a, b)));
    expect(
      results.map((row, index) => [samples[index].dtype, ...row.map(({ dtype }) => dtype)]),
    ).toEqual(rows);
    const values = results.flat().flatMap((result) => [...lanewise.cast(result, 'float64')]);
    expect(new Set(values)).toEqual(new Set([1]));
  }
});
