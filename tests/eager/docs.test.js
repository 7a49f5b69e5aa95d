import { readFileSync } from 'node:fs';

import * as lanewise from 'lanewise';

const page = readFileSync(new URL('../../docs/tensors.md', import.meta.url), 'utf8');

const AsyncFunction = (async () => {}).constructor;

test.each([...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code))(
  'example %# gives the values that it shows',
  async (code) => {
    const body = code
      .replace(/import (\{.*?\}) from 'lanewise';/s, 'const $1 = lanewise;')
      .replaceAll(/^(.*); \/\/ => (.*)$/gm, 'expect($1).toEqual($2);');
    expect.assertions(code.match(/\/\/ =>/g).length);
    await new AsyncFunction('lanewise', 'expect', body)(lanewise, expect);
  },
);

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
