import { basename } from 'node:path';

import { serveFolder } from '../../scripts/browser/server.ts';
import { root } from '../../scripts/paths.ts';
import { startChromium } from '../support/chromium.js';

const DONE = { isRight: true, text: '7' };
const THREADED_FILES = ['index.js', 'lanewise-relaxed-threads.wasm', 'lanewise-threads.js'];
const job = (options, folder = '.') =>
  `import('${folder}/job.js').then(({ runJob }) => runJob(${JSON.stringify(options)}))`;

let browser;
let isolated;
let ordinary;

beforeAll(async () => {
  browser = await startChromium();
  isolated = await serveFolder(root, { isolated: true });
  ordinary = await serveFolder(root);
});

afterAll(() => Promise.all([browser, isolated, ordinary].map((open) => open?.close())));

/** Evaluates a script on an empty page, and adds what it fetched of the package and what it logged. */
async function visit(server, script, prepare) {
  const page = await browser.newPage();
  const files = new Set();
  const problems = [];
  page.on('request', (request) => {
    if (request.url().includes('/dist/')) files.add(basename(request.url()));
  });
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  try {
    await page.goto(`${server.origin}/tests/threads/page.html`);
    await prepare?.(page);
    return { ...(await page.evaluate(script)), files: [...files].sort(), problems };
  } finally {
    await page.close();
  }
}

test('an isolated page has threads by default, and fetches one binary', async () => {
  const result = await visit(isolated, job({}));
  const cores = await visit(isolated, '({ count: navigator.hardwareConcurrency })');
  const threads = Math.min(cores.count, 4);
  expect(result).toMatchObject({ ...DONE, threads, files: THREADED_FILES, problems: [] });
});

test('an ordinary page quietly has one thread, and fetches nothing for more', async () => {
  expect(await visit(ordinary, job({ threads: 3 }))).toMatchObject({
    ...DONE,
    threads: 1,
    sharedMemory: false,
    files: ['index.js', 'lanewise-relaxed.wasm'],
    problems: [],
  });
});

test('threads work inside a worker', async () => {
  const script = `new Promise((resolve) => {
    new Worker('page-worker.js', { type: 'module' }).onmessage = ({ data }) => resolve(data);
  })`;
  expect(await visit(isolated, script)).toMatchObject({ ...DONE, threads: 2, problems: [] });
});

test('a policy that forbids workers leaves one thread', async () => {
  const forbidWorkers = (page) =>
    page.evaluate(`document.head.insertAdjacentHTML('beforeend',
      '<meta http-equiv="Content-Security-Policy" content="worker-src \\'none\\'">')`);
  const result = await visit(isolated, job({ threads: 3 }), forbidWorkers);
  expect(result).toMatchObject({ ...DONE, threads: 1, files: THREADED_FILES });
  // The browser itself reports what it has blocked.
  expect(result.problems.filter((problem) => !problem.includes('worker-src'))).toEqual([]);
});
