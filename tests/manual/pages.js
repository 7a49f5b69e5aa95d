// Every Markdown page of the project, found and parsed.
import { readFileSync } from 'node:fs';

import MarkdownIt from 'markdown-it';

import { fromRoot } from '../../scripts/paths.ts';
import { listFiles } from '../../scripts/sources.ts';

export const read = (path) => readFileSync(fromRoot(path), 'utf8');

const markdown = new MarkdownIt({ html: true });

/** The parser's tokens, by the page's path. */
export const PAGES = new Map(
  (await listFiles('*.md')).map((path) => [path, markdown.parse(read(path), {})]),
);

export const inlineTokensOf = (path) => PAGES.get(path).flatMap(({ children }) => children ?? []);

function blocksOf([path, tokens]) {
  // The reference holds the declarations themselves, and has a test of its own.
  if (path === 'docs/api.md') return [];
  return tokens.flatMap(({ type, info, content, map }, index) => {
    if (type !== 'fence') return [];
    const output = tokens[index + 1]?.info === 'text' ? tokens[index + 1].content : undefined;
    return { where: `${path}:${map[0] + 1}`, language: info, code: content, output };
  });
}

/** Each fenced block, with the `output` that a `text` block right after it shows. */
export const BLOCKS = [...PAGES].flatMap(blocksOf);

export const blocksIn = (...languages) =>
  BLOCKS.filter(({ language }) => languages.includes(language));
