// Every JavaScript and TypeScript example is type-checked, and those that show values are run.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import * as lanewise from 'lanewise';

import { fromRoot } from '../../scripts/paths.ts';
import { blocksIn, read } from './pages.js';

/** As in `x.shape; // => [2, 3]`, or the same with `console.log(x.shape)`. */
const SHOWN_VALUE = /^(?:console\.log(?=\())?(.*); \/\/ => (.*)$/gm;

const embedded = ({ where, code }, pattern) =>
  Array.from(code.matchAll(pattern), ([, script], index) => ({
    where: `${where}#${index}`,
    language: 'js',
    code: script,
  }));

/** A fragment that imports nothing from Lanewise gets the functions and classes that it names. */
function withImports(code) {
  const isNamed = (name) =>
    RegExp(`(?<![.\\w])${name}${/^[A-Z]/.test(name) ? '\\b' : '\\('}`).test(code);
  if (/\bimport\b.*lanewise|from '.*lanewise/.test(code)) return code;
  return `import { ${Object.keys(lanewise).filter(isNamed)} } from 'lanewise'; ${code}`;
}

const EXAMPLES = [
  ...blocksIn('js', 'ts'),
  ...blocksIn('html').flatMap((block) =>
    embedded(block, /<script type="module">(.*?)<\/script>/gs),
  ),
  ...embedded({ where: 'demo', code: read('demo/site/index.html') }, /<code>(.*?)<\/code>/gs),
].map((example) => ({ ...example, code: withImports(example.code) }));

// It is inside the package, where the name `lanewise` leads through the exports map to dist/.
const folder = mkdtempSync(fromRoot('build/examples-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save({ where, language }, code, prefix = '') {
  const path = join(folder, `${prefix}${where.replace(/\W/g, '-')}.${language}`);
  writeFileSync(path, code);
  return path;
}

function typeErrors(examples) {
  const files = [
    fromRoot('tests/manual/given.d.ts'),
    ...examples.map((one) => save(one, one.code)),
  ];
  // As strict as a new project, less the rules that ask for annotations or assertions.
  const relaxed = {
    noImplicitAny: false,
    noUncheckedIndexedAccess: false,
    useUnknownInCatchVariables: false,
  };
  const settings = {
    extends: fromRoot('tsconfig.json'),
    compilerOptions: { ...relaxed, moduleDetection: 'force' },
    include: [],
    files,
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(settings));
  const compiler = fromRoot('node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [compiler], { cwd: folder, encoding: 'utf8' });
  return stdout.split('\n').filter(Boolean);
}

test('every example type-checks, where a wrong one would not', () => {
  const wrong = {
    where: 'wrong',
    language: 'js',
    code: withImports('loadModel(url, { wroker: true });'),
  };
  expect(typeErrors([...EXAMPLES, wrong])).toEqual([expect.stringMatching(/^wrong\.js.*wroker/)]);
});

test.each(EXAMPLES.filter(({ code }) => code.includes('// =>')))(
  '$where gives the values that it shows',
  async (example) => {
    await lanewise.init({ sharedMemory: false });
    expect.assertions(example.code.match(/\/\/ =>/g).length);
    await import(
      save(example, example.code.replace(SHOWN_VALUE, 'expect($1).toEqual($2);'), 'run-')
    );
  },
);
