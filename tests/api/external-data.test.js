import { once } from 'node:events';
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';

import { loadModel } from 'lanewise';

import { bytesOf, f32 } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { useFolder } from '../support/folder.js';
import { op } from '../support/graph.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { nestedModel } from '../support/onnx-nested.js';
import { BOTH_PLACES } from '../worker/support.js';

const x = f32([1, 2]);
const WEIGHTS = bytesOf(f32([0, 10, 20, 30, 40]));

/** x + [10, 20] + [30, 40], with an entry of `places` for where each constant lies. */
function externalModel(...places) {
  const y = op('Add', [op('Add', ['x', f32([0, 0])]), f32([0, 0])]);
  const edit = ({ initializer }) => {
    for (const [index, { name, dims, dataType }] of initializer.entries()) {
      const place = { offset: 4 + 8 * index, ...(places[index] ?? places[0]) };
      const externalData = Object.entries(place).map(([key, value]) => ({
        key,
        value: `${value}`,
      }));
      initializer[index] = { name, dims, dataType, dataLocation: 1, externalData };
    }
  };
  return nestedModel({ x }, { y }, { edit });
}

const expectLoads = async (source, options) =>
  expectClose(await runLanewise(source, { x }, options), { y: f32([41, 62]) }, EXACT);

const inRoot = useFolder();

async function saved(...places) {
  await writeFile(inRoot('model', 'model.onnx'), externalModel(...places));
  return inRoot('model', 'model.onnx');
}

beforeAll(async () => {
  await mkdir(inRoot('model', 'more'), { recursive: true });
  for (const file of ['model/w.bin', 'model/more/w #2.bin', 'model-other.bin']) {
    await writeFile(inRoot(file), WEIGHTS);
  }
  await symlink(inRoot('model', 'w.bin'), inRoot('model', 'inside.bin'));
  await symlink(inRoot('model-other.bin'), inRoot('model', 'outside.bin'));
  await symlink(inRoot(), inRoot('model', 'up'));
});

const TWO_FILES = [{ location: './w.bin', length: 8 }, { location: 'more/w #2.bin' }];

describe.each(BOTH_PLACES)('%s', (_, options) => {
  test('is found beside a path or a file URL', async () => {
    const path = await saved(...TWO_FILES);
    await expectLoads(path, options);
    await expectLoads(pathToFileURL(path), options);
  });

  test('is found beside a URL or a response', async () => {
    await saved(...TWO_FILES);
    const server = createServer(async (request, response) => {
      response.end(await readFile(inRoot(decodeURIComponent(request.url.split('?')[0]))));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      const url = `http://127.0.0.1:${server.address().port}/model/model.onnx?from=a/b`;
      await expectLoads(url, options);
      await expectLoads(await fetch(url), options);
    } finally {
      server.close();
    }
  });

  test('may be passed in, as any kind of source', () =>
    expectLoads(externalModel(...TWO_FILES), {
      ...options,
      externalData: { 'w.bin': WEIGHTS, 'more/w #2.bin': inRoot('model-other.bin') },
    }));

  test('is named in reports of progress', async () => {
    const reports = [];
    const onProgress = (progress) => reports.push(progress);
    await expectLoads(await saved({ location: 'w.bin' }), { ...options, onProgress });
    expect(reports.slice(-3)).toEqual([
      { phase: 'download', file: 'w.bin', loaded: WEIGHTS.length, total: WEIGHTS.length },
      { phase: 'prepare', loaded: 0, total: 1 },
      { phase: 'prepare', loaded: 1, total: 1 },
    ]);
  });
});

test('that is missing is named', async () => {
  const place = { location: 'gone.bin' };
  const load = (source) => () => loadModel(source);
  await expectFailure(load(externalModel(place)), 'LOAD_FAILED', 'gone.bin', 'externalData');
  await expectFailure(load(await saved(place)), 'LOAD_FAILED', 'gone.bin');
});

test.each(['../model-other.bin', 'more/../../model-other.bin', '..\\model-other.bin', null])(
  'never leaves the folder by the path %p',
  async (location) => {
    const path = await saved({ location: location ?? inRoot('model-other.bin') });
    await expectFailure(() => loadModel(path), 'INVALID_MODEL', "model's folder");
  },
);

test('follows a link only inside the folder', async () => {
  await expectLoads(await saved({ location: 'inside.bin' }));
  for (const location of ['outside.bin', 'up/model-other.bin']) {
    const path = await saved({ location });
    await expectFailure(() => loadModel(path), 'LOAD_FAILED', "model's folder");
  }
});

test.each([
  [{ offset: 16 }, 'past the end'],
  [{ offset: 2n ** 64n - 1n }, 'past the end'],
  [{ offset: -4 }, '"-4"'],
  [{ length: 4 }, 'do not fit'],
])('with a bad range is refused', async (range, mention) => {
  const bytes = externalModel({ location: 'w.bin', ...range });
  const load = () => loadModel(bytes, { externalData: { 'w.bin': WEIGHTS } });
  await expectFailure(load, 'INVALID_MODEL', mention);
});
