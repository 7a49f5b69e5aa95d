import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { ensureHostTools, ensureRuntimes } from '../../scripts/hosts.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { useProject } from './install.js';

const JEST = fromRoot('node_modules/jest/bin/jest.js');

const project = useProject();
const hostTool = async (name) => join(await ensureHostTools(), 'node_modules/.bin', name);
const runtime = async (name) => (await ensureRuntimes())[name];
const installed = (file) => readFile(project.path('node_modules/lanewise', file), 'utf8');

test('installs alone, with no install script', async () => {
  const { packages } = JSON.parse(await readFile(project.path('package-lock.json'), 'utf8'));
  expect(Object.keys(packages)).toEqual(['', 'node_modules/lanewise']);
  expect(packages['node_modules/lanewise']).not.toHaveProperty('hasInstallScript');
});

test("has declarations that compile on their own, without Node's types", async () => {
  const program = `
    import { loadModel, tensor } from 'lanewise';
    import { InferenceSession, Tensor } from 'lanewise/onnxruntime';
    await using model = await loadModel('model.onnx');
    await model.run({ x: tensor([1, 2], { dtype: 'int64' }) });
    const session = await InferenceSession.create('model.onnx', { executionProviders: ['wasm'] });
    await session.run({ x: new Tensor('int64', [1, 2], [1, 2]) });
    // @ts-expect-error: there is no such dtype
    tensor([1], { dtype: 'int65' });`;
  await writeFile(project.path('typed.ts'), program);
  await writeFile(project.path('typed.cts'), "import { tensor } from 'lanewise'; tensor([1]);");
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'esnext'];
  const tsc = project.run(fromRoot('node_modules/.bin/tsc'), ...flags, 'typed.ts', 'typed.cts');
  await expect(tsc).resolves.toBe('');
});

test('carries its own licence, and those of the libraries in it', async () => {
  expect(await installed('LICENSE')).toContain('Apache License');
  const notices = await installed('dist/THIRD_PARTY_LICENSES.txt');
  for (const holder of [
    'Emscripten authors',
    'Rich Felker',
    'LLVM',
    'Google',
    'Yann Collet',
    'Mapbox',
  ]) {
    expect(notices).toContain(holder);
  }
});

test('has a command', async () => {
  const { version } = JSON.parse(await installed('package.json'));
  expect(await project.run('npx', '--offline', 'lanewise', '--version')).toContain(version);
});

describe.each([
  ['Node 20', () => runtime('node'), 'fixed'],
  ['the newest Node', () => process.execPath, 'relaxed'],
])('%s', (_, findNode, simd) => {
  const runJob = async (...args) => project.runJob([await findNode(), ...args]);

  test.each([
    ['import', ['main.js']],
    ['require', ['main.cjs']],
    ['a require that cannot load ES modules', ['--no-experimental-require-module', 'main.cjs']],
    [
      'Jest with ES modules',
      ['--experimental-vm-modules', '--no-warnings', JEST, '--silent', 'import.spec'],
    ],
  ])('runs models through %s', async (_, args) => {
    expect(await runJob(...args)).toEqual({ simd, threads: 2 });
  });

  // The threads' glue is imported, which Jest allows only with ES modules turned on.
  test('runs models through Jest as it comes', async () => {
    expect(await runJob(JEST, '--silent', 'require.spec')).toEqual({ simd, threads: 1 });
  });

  test('gives import and require the same module', async () => {
    const program =
      "import('lanewise').then(({ init }) => console.log(init === require('lanewise').init))";
    expect(await project.run(await findNode(), '--input-type=commonjs', '--eval', program)).toBe(
      'true\n',
    );
  });
});

test('Vitest runs models', async () => {
  const vitest = await hostTool('vitest');
  const info = await project.runJob([vitest, 'run', '--globals', 'import.spec']);
  expect(info).toEqual({ simd: 'relaxed', threads: 2 });
});

test.each([
  ['Bun', () => hostTool('bun'), ['--no-install']],
  ['Deno', () => runtime('deno'), ['run', '--allow-read', '--allow-write=result.json']],
])('%s runs models', async (_, find, flags) => {
  expect(await project.runJob([await find(), ...flags, 'main.js'])).toMatchObject({
    threads: 2,
  });
});

test.each([
  ['fixed', 'my-copy.wasm', { simd: 'fixed', threads: 1 }],
  ['relaxed', 'lanewise-relaxed.1234.wasm', { simd: 'relaxed', threads: 1 }],
  ['fixed-threads', 'lanewise-fixed-threads.wasm', { simd: 'fixed', threads: 2 }],
])('wasmUrl may name the %s binary, as %s', async (binary, wasmUrl, info) => {
  await copyFile(
    project.path(`node_modules/lanewise/dist/lanewise-${binary}.wasm`),
    project.path(wasmUrl),
  );
  expect(await project.runJob([process.execPath, 'main.js'], { init: { wasmUrl } })).toEqual(info);
});

describe('init', () => {
  /** What each call, with these options in turn, ends in. */
  async function outcomes(node, calls) {
    const program = `
      import { init } from 'lanewise';
      for (const options of ${JSON.stringify(calls)}) {
        console.log(await init(options).then(() => 'ready', (error) => error.code + ' ' + error.message.split('\\n')[0]));
      }`;
    return (await project.run(...node, '--input-type=module', '--eval', program))
      .trim()
      .split('\n');
  }

  test('forgets a wasmUrl that failed, and refuses one that is no URL or comes too late', async () => {
    const calls = [{ wasmUrl: 7 }, { wasmUrl: 'nowhere/' }, {}, { wasmUrl: 'late/' }];
    expect(await outcomes([process.execPath], calls)).toEqual([
      'INVALID_ARGUMENT wasmUrl: expected a URL or a path, got 7',
      expect.stringMatching(/^LOAD_FAILED .*nowhere\/lanewise-relaxed\.wasm/),
      'ready',
      expect.stringMatching(/^INVALID_ARGUMENT wasmUrl: a binary is already loaded/),
    ]);
  });

  // V8 has no SIMD on an x86 without SSE4.1. No flag takes it from other processors.
  (process.arch === 'x64' ? test : test.skip)('says so on an engine without SIMD', async () => {
    expect(await outcomes([await runtime('node'), '--no-enable-sse4-1'], [{}])).toEqual([
      "UNSUPPORTED this engine lacks WebAssembly's fixed SIMD, which Lanewise needs",
    ]);
  });

  test('says so on an engine without WebAssembly', async () => {
    expect(await outcomes([await runtime('node'), '--no-expose-wasm'], [{}])).toEqual([
      'UNSUPPORTED this engine has no WebAssembly, or has it turned off',
    ]);
  });
});
