import { writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';

import { loadModel } from 'lanewise';

import { f32 } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { EXAMPLE, expectExampleLoads, expectExampleRuns } from '../support/example.js';
import { useFolder } from '../support/folder.js';
import { buildGraph, op } from '../support/graph.js';
import { serveRoutes } from '../support/http.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { encodeTflite } from '../support/tflite-model.js';

const x = f32([1, -2]);
const TFLITE = encodeTflite(buildGraph({ x }, { y: op('ADD', ['x', f32([10, 20])]) }), {
  annotations: { y: x },
});
const expectTfliteLoads = async (source) =>
  expectClose(await runLanewise(source, { x }), { y: f32([11, 18]) });

/** A view at an odd offset, with other bytes on both sides. */
const embedded = (bytes) => Uint8Array.of(255, 255, 255, ...bytes, 255).subarray(3, -1);

describe.each([
  ['a Uint8Array', (bytes) => bytes],
  ['a Uint8Array at an offset', embedded],
  ['an ArrayBuffer', (bytes) => bytes.slice().buffer],
  ['a Buffer', (bytes) => Buffer.from(bytes)],
  ['a Blob', (bytes) => new Blob([bytes])],
  ['a Response', (bytes) => new Response(bytes)],
])('from %s', (_, wrap) => {
  test('loads ONNX', () => expectExampleLoads(wrap(EXAMPLE)));
  test('loads TFLite', () => expectTfliteLoads(wrap(TFLITE)));
});

test("the caller's bytes are neither changed nor needed afterwards", async () => {
  const bytes = EXAMPLE.slice();
  const model = await loadModel(bytes);
  expect(bytes).toEqual(EXAMPLE);
  bytes.fill(0);
  await expectExampleRuns(model);
  await model.dispose();
});

test('several models load at once', () =>
  Promise.all([expectExampleLoads(), expectTfliteLoads(TFLITE), expectExampleLoads()]));

test.each([undefined, null, 42, {}])('%p is not a source', async (source) => {
  await expectFailure(() => loadModel(source), 'INVALID_ARGUMENT');
});

describe('from a file', () => {
  const inFolder = useFolder();

  beforeAll(async () => {
    await writeFile(inFolder('model #1.onnx'), EXAMPLE);
    await writeFile(inFolder('misnamed.onnx'), TFLITE);
  });

  test('by absolute path', () => expectExampleLoads(inFolder('model #1.onnx')));
  test('by relative path', () => expectExampleLoads(relative('.', inFolder('model #1.onnx'))));
  test('by URL', () => expectExampleLoads(pathToFileURL(inFolder('model #1.onnx'))));
  test('by URL as a string', () =>
    expectExampleLoads(pathToFileURL(inFolder('model #1.onnx')).href));
  test('whose name suggests the other format', () => expectTfliteLoads(inFolder('misnamed.onnx')));

  test('that is missing', () =>
    expectFailure(() => loadModel(inFolder('missing.onnx')), 'LOAD_FAILED', 'missing.onnx'));
  test('that is a folder', () =>
    expectFailure(() => loadModel(inFolder()), 'LOAD_FAILED', inFolder()));
});

describe('over HTTP', () => {
  const ROUTES = {
    '/model.onnx': (response) => response.end(EXAMPLE),
    '/moved': (response) => response.writeHead(302, { location: '/model.onnx' }).end(),
    '/missing.onnx': (response) => response.writeHead(404).end('Not here'),
    '/dropped': (response) => response.destroy(),
    '/cut-short': (response) =>
      response
        .writeHead(200, { 'content-length': EXAMPLE.length })
        .write(EXAMPLE.subarray(0, 20), () => response.destroy()),
    '/stalled': (response) => response.write(EXAMPLE.subarray(0, 20)),
  };
  const { server, urlOf } = serveRoutes(ROUTES);

  test('by string', () => expectExampleLoads(urlOf('/model.onnx')));
  test('by URL', () => expectExampleLoads(new URL(urlOf('/model.onnx'))));
  test('through a redirect', () => expectExampleLoads(urlOf('/moved')));

  test('a 404 names the URL and the status', async () => {
    const url = urlOf('/missing.onnx');
    await expectFailure(() => loadModel(url), 'LOAD_FAILED', url, /\b404\b/);
    await expectFailure(async () => loadModel(await fetch(url)), 'LOAD_FAILED', url, /\b404\b/);
  });

  test.each(['/dropped', '/cut-short'])(
    'a connection that fails (%s) names the URL',
    async (path) => {
      await expectFailure(() => loadModel(urlOf(path)), 'LOAD_FAILED', urlOf(path));
    },
  );

  test('an abort ends a stalled download with its reason', async () => {
    const controller = new AbortController();
    const reason = new Error('no longer needed');
    server.once('request', () => controller.abort(reason));
    await expect(loadModel(urlOf('/stalled'), { signal: controller.signal })).rejects.toBe(reason);
  });
});

test('a signal that is already aborted rejects with its reason', async () => {
  const reason = new Error('no longer needed');
  await expect(loadModel(EXAMPLE, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
});
