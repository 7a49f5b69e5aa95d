import { copyFile, cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { launchChromium } from '../../scripts/browser/chromium.ts';
import { serveFolder } from '../../scripts/browser/server.ts';
import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { run } from '../../scripts/process.ts';
import { runPeer } from '../models/reference.js';
import { mapValues } from '../support/arrays.js';
import { expectClose, WHOLE_MODEL } from '../support/close.js';

const ONE_OF_EACH_FORMAT = ['bert-dynamo', 'selfie-segmentation'];

let folder;
const runInFolder = (program, ...args) => run(program, args, { cwd: folder, output: 'capture' });

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'lanewise-consumer-'));
  await cp(fromRoot('tests/package/consumer'), folder, { recursive: true });
  await runInFolder('npm', 'pack', '--silent', '--ignore-scripts', fromRoot());
  const tarball = (await readdir(folder)).find((file) => file.endsWith('.tgz'));
  await runInFolder('npm', 'install', '--offline', '--no-audit', `./${tarball}`);
});

afterAll(() => rm(folder, { recursive: true, force: true }));

test('installs alone, with no install script', async () => {
  const { packages } = JSON.parse(await readFile(join(folder, 'package-lock.json'), 'utf8'));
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
  await writeFile(join(folder, 'typed.ts'), program);
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'esnext'];
  const tsc = run(fromRoot('node_modules/.bin/tsc'), [...flags, 'typed.ts'], { cwd: folder });
  await expect(tsc).resolves.toBe('');
});

describe.each(ONE_OF_EACH_FORMAT)('%s', (name) => {
  const jobFile = `${name}.json`;
  let expected;

  beforeAll(async () => {
    const feeds = CATALOGUE[name].feeds();
    expected = await runPeer(name, feeds);
    const plain = mapValues(feeds, (feed) => ({ ...feed, data: Array.from(feed.data, Number) }));
    await copyFile(await ensureModel(name), join(folder, name));
    await writeFile(join(folder, jobFile), JSON.stringify({ model: name, feeds: plain }));
  });

  // The Node that launched npm may be too old for relaxed SIMD, and must then get the other binary.
  test.each([
    ['the Node that launched npm', process.env.npm_node_execpath],
    ["the toolchain's Node", process.execPath],
  ])('runs in %s', async (_, node) => {
    const { outputs, sessionOutputs } = JSON.parse(await runInFolder(node, 'main.js', jobFile));
    expectClose(outputs, expected, WHOLE_MODEL);
    expectClose(sessionOutputs, expected, WHOLE_MODEL);
  });

  test('runs from a plain module script in Chromium', async () => {
    const browser = await launchChromium();
    const server = await serveFolder(folder);
    try {
      const page = await browser.newPage();
      const problems = [];
      page.on('pageerror', (error) => problems.push(error.message));
      page.on('console', (message) => problems.push(message.text()));
      await page.goto(`${server.origin}/index.html#${jobFile}`);
      const result = await page.evaluate('window.result');

      expect(problems).toEqual([]);
      expect(result.simd).toBe('relaxed');
      expectClose(result.outputs, expected, WHOLE_MODEL);
      expectClose(result.sessionOutputs, expected, WHOLE_MODEL);
      expect(result.binariesFetched).toBe(1);
    } finally {
      await browser.close();
      await server.close();
    }
  });
});
