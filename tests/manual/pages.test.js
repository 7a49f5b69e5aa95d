import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';

import { apiReference } from '../../scripts/api-reference.ts';
import { operatorReference } from '../../scripts/operator-reference.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { inlineTokensOf, PAGES, read } from './pages.js';

/** As GitHub makes them from headings. */
function anchorsOf(path) {
  const titles = PAGES.get(path).filter((_, at, tokens) => tokens[at - 1]?.type === 'heading_open');
  return titles.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each([...PAGES.keys()])('the links of %s lead somewhere', (path) => {
  const isBroken = (link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(path), file) : path;
    if (!existsSync(fromRoot(target))) return true;
    return anchor !== undefined && PAGES.has(target) && !anchorsOf(target).includes(anchor);
  };
  const links = inlineTokensOf(path).flatMap(
    (token) => token.attrGet('href') ?? token.attrGet('src') ?? [],
  );
  expect(links.filter((link) => !link.includes(':') && isBroken(link))).toEqual([]);
});

test.each([
  ['docs/api.md', apiReference],
  ['docs/operators.md', operatorReference],
])('%s is what `npm run docs` writes', async (path, generate) => {
  expect(read(path)).toBe(await generate());
});

test('the page of errors has every code, and no other', () => {
  const [union] = /type ErrorCode = .*?;/s.exec(read('dist/errors.d.ts'));
  const listed = read('docs/errors.md').match(/(?<=^\| `)[A-Z_]+/gm);
  expect(listed.sort()).toEqual(union.match(/(?<=')[A-Z_]+/g).sort());
});
