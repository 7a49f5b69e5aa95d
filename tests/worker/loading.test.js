import { once } from 'node:events';
import { openAsBlob } from 'node:fs';
import { gzipSync } from 'node:zlib';

import { loadModel } from 'lanewise';

import { EXAMPLE, expectExampleRuns } from '../support/example.js';
import { serveRoutes } from '../support/http.js';
import { expectFailure, withModel } from '../support/lanewise.js';
import { BOTH_PLACES } from './support.js';

const SIZE = EXAMPLE.length;
const PREPARATION = [0, 1].map((loaded) => ({ phase: 'prepare', loaded, total: 1 }));
const bytes = (loaded, total) => ({ phase: 'download', loaded, total });

/** The response that has sent its first 20 bytes, and waits. */
let held;
const hold = (response) => (held = response).write(EXAMPLE.subarray(0, 20));
const ROUTES = {
  '/sized': (response) => hold(response.writeHead(200, { 'content-length': SIZE })),
  '/unsized': hold,
  '/whole': (response) => response.end(EXAMPLE),
  '/compressed': (response) =>
    response.setHeader('content-encoding', 'gzip').end(gzipSync(EXAMPLE)),
  '/busy': (response) => response.writeHead(503).end(),
};
const { urlOf } = serveRoutes(ROUTES);

describe.each(BOTH_PLACES)('%s', (_, options) => {
  async function progressOf(source) {
    const reports = [];
    const onProgress = (progress) => {
      reports.push(progress);
      if (progress.loaded === 20) held.end(EXAMPLE.subarray(20));
    };
    await withModel(await source, (model) => expectExampleRuns(model), { ...options, onProgress });
    return reports;
  }

  test.each([
    ['a URL', () => urlOf('/sized'), [bytes(0, SIZE), bytes(20, SIZE)]],
    ['a Response', () => fetch(urlOf('/sized')), [bytes(0, SIZE), bytes(20, SIZE)]],
    ['a body of unknown size', () => urlOf('/unsized'), [bytes(20, null), bytes(SIZE, null)]],
    ['a compressed body', () => urlOf('/compressed'), [bytes(SIZE, null)]],
    ['a Blob', () => new Blob([EXAMPLE]), [bytes(0, SIZE)]],
    ['bytes', () => EXAMPLE, []],
  ])('%s reports its bytes, and then the preparation', async (_, source, first) => {
    expect(await progressOf(source())).toEqual([...first, bytes(SIZE, SIZE), ...PREPARATION]);
  });

  test('a blob may stand for a file', async () => {
    const load = async () => loadModel(await openAsBlob(new URL(import.meta.url)), options);
    // To be refused for what it holds, it must have been read.
    await expectFailure(load, 'INVALID_MODEL');
  });

  test("the caller's bytes stay with the caller", async () => {
    const copy = EXAMPLE.slice();
    await withModel(copy.buffer, (model) => expectExampleRuns(model), options);
    expect(copy).toEqual(EXAMPLE);
  });

  test.each([
    ['a URL', (url) => url],
    ['a Response', fetch],
  ])('an abort closes the connection of %s', async (_, open) => {
    const controller = new AbortController();
    let closing;
    const onProgress = ({ loaded }) => {
      if (loaded === 0) return;
      closing = once(held, 'close');
      controller.abort(42);
    };
    const source = await open(urlOf('/sized'));
    const loading = loadModel(source, { ...options, onProgress, signal: controller.signal });
    await expect(loading).rejects.toBe(42);
    await closing;
  });

  test('a callback that throws fails the load with its error', async () => {
    const error = new Error('in the callback');
    const onProgress = () => {
      throw error;
    };
    await expect(loadModel(urlOf('/sized'), { ...options, onProgress })).rejects.toBe(error);
  });

  test('an HTTP error names the URL and the status', () =>
    expectFailure(() => loadModel(urlOf('/busy'), options), 'LOAD_FAILED', urlOf('/busy'), /503/));

  test('a host without Cache Storage downloads', () =>
    withModel(urlOf('/whole'), (model) => expectExampleRuns(model), { ...options, cache: true }));
});

test.each(['signal', 'onProgress', 'cache', 'worker', 'optimize', 'externalData'])(
  '%s of the wrong type is refused',
  (name) =>
    expectFailure(() => loadModel(EXAMPLE, { [name]: 'yes' }), 'INVALID_ARGUMENT', name, '"yes"'),
);
