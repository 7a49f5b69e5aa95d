// The examples that are not scripts: shell commands, C++ and JSON.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

import { ensureModel } from '../../scripts/models/files.ts';
import { root } from '../../scripts/paths.ts';
import { listCppFiles } from '../../scripts/sources.ts';
import { lanewise, saved } from '../cli/support.js';
import { EXAMPLE } from '../support/example.js';
import { BLOCKS, blocksIn, inlineTokensOf, PAGES, read } from './pages.js';

/** Output, diagrams and HTTP headers, which nothing could run. */
const NOT_CODE = ['', 'text', 'http'];

/** The files that examples of the command line may name. */
const MODELS = {
  'selfie_segmentation.tflite': 'selfie-segmentation',
  'minilm.onnx': 'minilm-int8',
  'silero_vad.onnx': 'silero-vad',
};

const OPERATOR_PRELUDE = `
  #include "graph/operator.h"
  #include "kernels/normalize.h"
  #include "ops/checks.h"
  using namespace lanewise;
  using namespace lanewise::ops;
`;

beforeAll(async () => {
  saved('model.onnx', EXAMPLE);
  for (const [file, name] of Object.entries(MODELS))
    saved(file, readFileSync(await ensureModel(name)));
});

function complaintsOf(program, args, input) {
  const { status, stderr, error } = spawnSync(program, args, {
    cwd: root,
    input,
    encoding: 'utf8',
  });
  return status === 0 ? '' : String(error ?? stderr);
}

test('every block is in a language that is checked, and JSON parses', () => {
  const known = ['js', 'ts', 'html', 'sh', 'cpp', 'json', ...NOT_CODE];
  expect(BLOCKS.filter(({ language }) => !known.includes(language))).toEqual([]);
  for (const { code } of blocksIn('json')) expect(() => JSON.parse(code)).not.toThrow();
});

test('every npm script that a page names exists', () => {
  const inline = [...PAGES.keys()]
    .flatMap(inlineTokensOf)
    .filter(({ type }) => type === 'code_inline');
  const text = [...blocksIn('sh').map(({ code }) => code), ...inline.map(({ content }) => content)];
  const named = text.join('\n').match(/(?<=npm run (-s )?)\w[\w:-]*|(?<=npm )(start|test)\b/g);
  const { scripts } = JSON.parse(read('package.json'));
  expect(named.filter((name) => !Object.hasOwn(scripts, name))).toEqual([]);
});

test.each(blocksIn('sh'))('$where parses, and its lanewise commands work', ({ code, output }) => {
  expect(complaintsOf('sh', ['-n'], code)).toBe('');
  for (const [, line] of code.matchAll(/^npx lanewise ([^#>|\n]*)/gm)) {
    const args = line.trim().split(/ +/);
    // Only times differ from run to run.
    const isRepeatable = output && args[0] !== 'bench';
    expect(lanewise(...args)).toMatchObject({
      status: 0,
      stderr: '',
      ...(isRepeatable && { stdout: output }),
    });
  }
});

test('every C++ example is an excerpt of the source, or compiles as an operator', async () => {
  const squeezed = (code) => code.replace(/\/\/.*|\s/g, '');
  const source = squeezed((await listCppFiles()).map(read).join('\n'));
  const others = blocksIn('cpp').filter(({ code }) => !source.includes(squeezed(code)));
  const program = [OPERATOR_PRELUDE, ...others.map(({ code }) => code)].join('\n');
  const flags = ['-std=c++23', '-msimd128', '-fwasm-exceptions', '-fsyntax-only', '-Isrc'];
  expect(complaintsOf('em++', [...flags, '-xc++', '-'], program)).toBe('');
});
