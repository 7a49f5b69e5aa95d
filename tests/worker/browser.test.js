import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { serveFolder } from '../../scripts/browser/server.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { startChromium } from '../support/chromium.js';
import { BOTH_PLACES, COUNTING, IN_WORKER } from './support.js';

let folder;
let browser;
let page;
let problems;
const servers = {};
const inApp = (file) => join(folder, 'app', file);

/** Gives the package's other files new names, and changes only the entry, as bundlers do. */
async function renameAssets(dist) {
  let entry = await readFile(join(dist, 'index.js'), 'utf8');
  for (const file of (await readdir(dist)).filter((name) => name.startsWith('lanewise-'))) {
    await rename(join(dist, file), join(dist, `hash-${file}`));
    entry = entry.replaceAll(`./${file}`, `./hash-${file}`);
  }
  await writeFile(join(dist, 'index.js'), entry);
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'lanewise-'));
  await mkdir(inApp(''));
  await cp(fromRoot('dist'), join(folder, 'dist'), { recursive: true });
  await renameAssets(join(folder, 'dist'));
  await cp(fromRoot('tests/worker/page.js'), inApp('page.js'));
  await writeFile(inApp('index.html'), '<!doctype html><link rel="icon" href="data:," />');
  await writeFile(inApp('counting.onnx'), COUNTING);
  browser = await startChromium();
  servers.isolated = await serveFolder(folder, { isolated: true });
  servers.ordinary = await serveFolder(folder);
});

afterEach(() => page.close());

afterAll(async () => {
  await Promise.all([browser, ...Object.values(servers)].map((open) => open?.close()));
  await rm(folder, { recursive: true });
});

/** Each page has storage of its own. */
async function visit(kind) {
  page = await browser.newPage();
  problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  await page.goto(`${servers[kind].origin}/app/index.html`);
}

const callFrom = (script, name, ...args) =>
  page.evaluate(`import('${script}').then((page) => page.${name}(...${JSON.stringify(args)}))`);
const call = (name, ...args) => callFrom('./page.js', name, ...args);

describe.each(['isolated', 'ordinary'])('on an %s page', (kind) => {
  beforeEach(() => visit(kind));

  test('the worker takes every kind of source', async () => {
    expect(await call('countFromEverySource')).toEqual([3, 3, 3, 3, 3]);
    expect(problems).toEqual([]);
  });

  test('the main thread fetches neither the core nor the model', async () => {
    expect(await call('countToThree', 'counting.onnx', IN_WORKER)).toBe(3);
    const fetched = await page.evaluate(
      `performance.getEntriesByType('resource').map((e) => e.name)`,
    );
    expect(fetched).toContainEqual(expect.stringMatching(/index\.js$/));
    expect(fetched.filter((url) => /\.(wasm|onnx)$/.test(url))).toEqual([]);
  });

  test('an abort stops an endless run, and the model works', async () => {
    expect(await call('abortAndCount')).toEqual(['my reason', 3]);
    expect(problems).toEqual([]);
  });

  test('when the worker dies, its calls reject and the next load works', async () => {
    await page.exposeFunction('breakWorker', () =>
      page
        .workers()
        .find((worker) => worker.url().endsWith('worker.js'))
        .evaluate('setTimeout(() => { throw new Error("broken"); })'),
    );
    expect(await call('surviveDeath')).toEqual(['WORKER_FAILED', 'WORKER_FAILED', 3]);
  });
});

test('a policy that forbids workers fails the load', async () => {
  await visit('ordinary');
  await page.evaluate(`document.head.insertAdjacentHTML('beforeend',
    '<meta http-equiv="Content-Security-Policy" content="worker-src \\'none\\'">')`);
  expect(await call('failureOfLoad', 'counting.onnx', IN_WORKER)).toBe('WORKER_FAILED');
});

test('the package may come from another origin', async () => {
  await visit('isolated');
  const cdn = servers.ordinary.origin;
  await page.route(`${cdn}/**`, async (route) => {
    const response = await route.fetch();
    const headers = { ...response.headers(), 'access-control-allow-origin': '*' };
    await route.fulfill({ response, headers });
  });
  expect(await callFrom(`${cdn}/app/page.js`, 'countToThree', 'counting.onnx', IN_WORKER)).toBe(3);
});

test('the cache keeps nothing of an aborted download', async () => {
  await visit('ordinary');
  expect(await call('abortDownload', 'counting.onnx', { cache: true })).toBe('my reason');
  expect(await call('cachedFiles')).toEqual([]);
});

describe.each(BOTH_PLACES)('the cache, %s,', (_, place) => {
  const options = { ...place, cache: true };
  beforeEach(() => visit('ordinary'));

  test('serves a model that the server no longer has, but only if asked', async () => {
    await writeFile(inApp('once.onnx'), COUNTING);
    await call('countToThree', 'counting.onnx', place);
    await call('countToThree', 'once.onnx', options);
    await rm(inApp('once.onnx'));
    expect(await call('cachedFiles')).toEqual(['once.onnx']);
    expect(await call('countToThree', 'once.onnx', options)).toBe(3);
    expect(await call('failureOfLoad', 'once.onnx', place)).toBe('LOAD_FAILED');
  });

  test('keeps nothing that is cut short or missing', async () => {
    await writeFile(inApp('short.onnx'), COUNTING.subarray(0, 40));
    expect(await call('failureOfLoad', 'short.onnx', options)).toBe('INVALID_MODEL');
    expect(await call('failureOfLoad', 'missing.onnx', options)).toBe('LOAD_FAILED');
    expect(await call('cachedFiles')).toEqual([]);
  });

  test('only costs the download when it is full', async () => {
    const session = await page.context().newCDPSession(page);
    const { origin } = servers.ordinary;
    await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 100 });
    expect(await call('countToThree', 'counting.onnx', options)).toBe(3);
    await session.send('Storage.overrideQuotaForOrigin', { origin });
    expect(await call('cachedFiles')).toEqual([]);
  });
});
