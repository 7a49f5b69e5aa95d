/* global document, getComputedStyle */
import { bool, bytesOf, f32, i64 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { onnxModel } from '../support/onnx-model.js';
import { nestedModel, subgraph } from '../support/onnx-nested.js';
import { drop, failureOn, rowsOf, textOf, useSite } from './site.js';

const visit = useSite();

const MARKUP = '<img src=x onerror=alert(1)>';
const TWO_COLUMNS = { dtype: 'float32', shape: ['rows', 2] };

const peerFiles = (page) =>
  page.requested
    .map((url) => /(ort|litert).*\.wasm$/.exec(url.split('/').pop())?.[1])
    .filter(Boolean);

async function expectFairRace(page, peer) {
  await page.getByRole('button', { name: 'Race' }).click();
  const verdict = await textOf(page, '#verdict');
  const lanes = await rowsOf(page, 'lanes');
  expect(lanes).toEqual(
    ['Lanewise', peer].map((name) => [name, expect.stringMatching(/^[\d.]+ ms$/)]),
  );
  const [ours, theirs] = lanes.map(([, time]) => parseFloat(time));
  if (ours !== theirs) expect(verdict).toMatch(`${ours < theirs ? 'Lanewise' : peer} is`);
  expect(await page.textContent('#race-note')).toMatch(/identical\.$|largest value\.$/);
}

test('a dropped ONNX model is described, run, and raced against onnxruntime-web', async () => {
  // Whatever it is fed, the softmax of a product with zeros is even.
  const even = op('Softmax', [op('MatMul', ['x', f32(Array(8).fill(0), [2, 4])])]);
  const page = await visit('model');
  await drop(page, { 'even.onnx': onnxModel({ x: TWO_COLUMNS }, { even }) });
  await page.getByLabel('rows').fill('3');
  expect(await rowsOf(page, 'inputs')).toEqual([['x', 'float32 [rows, 2]']]);
  expect(await rowsOf(page, 'outputs')).toEqual([['even', 'float32 [rows, 4]']]);

  await page.keyboard.press('Enter');
  await textOf(page, '#run-note');
  expect(await rowsOf(page, 'results')).toEqual([['even', '[3, 4] 0.25, 0.25, 0.25, 0.25, …']]);
  expect((await rowsOf(page, 'profile')).map(([name]) => name).sort()).toEqual([
    'MatMul',
    'Softmax',
  ]);

  expect(peerFiles(page)).toEqual([]);
  await expectFairRace(page, 'onnxruntime-web');
  expect(peerFiles(page)).toEqual(['ort']);
});

test('a TFLite sample is charted by operator, and raced against LiteRT.js', async () => {
  const page = await visit('model');
  await page.getByRole('button', { name: 'Selfie segmentation' }).click();
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await textOf(page, '#run-note');
  expect(await rowsOf(page, 'inputs')).toEqual([['input_1', 'float32 [1, 256, 256, 3]']]);
  const chart = await rowsOf(page, 'profile');
  const shares = chart.map(([, value]) => parseFloat(value.split('·')[1]));
  expect(chart.map(([name]) => name)).toContain('Conv');
  expect(shares).toEqual(shares.toSorted((a, b) => b - a));
  expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(100, -0.5);

  await expectFairRace(page, 'LiteRT.js');
  expect(peerFiles(page)).toEqual(['litert']);
});

test('markup in names is shown as text', async () => {
  const inputs = { [MARKUP]: { dtype: 'float32', shape: [MARKUP] } };
  const page = await visit('model');
  await drop(page, { [MARKUP]: onnxModel(inputs, { [`${MARKUP}!`]: op('Exp', [MARKUP]) }) });
  await page.click('#run');
  await textOf(page, '#run-note');
  expect(await rowsOf(page, 'inputs')).toEqual([[MARKUP, `float32 [${MARKUP}]`]]);
  expect((await rowsOf(page, 'results'))[0][0]).toBe(`${MARKUP}!`);
  expect(await page.locator('#model-name, #dimensions').allTextContents()).toEqual([
    MARKUP,
    MARKUP,
  ]);
  expect(await page.locator('main img').count()).toBe(0);

  await drop(page, { 'refused.onnx': onnxModel(inputs, { y: op(MARKUP, [MARKUP]) }) });
  expect(await failureOn(page)).toContain(MARKUP);
  expect(await page.textContent('#operators')).toBe(`${MARKUP} 1, not supported`);
  expect(await page.locator('main img').count()).toBe(0);
  expect(page.requested.filter((url) => url.endsWith('/x'))).toEqual([]);
});

test('external weights are dropped with their model, and a peer that fails is named', async () => {
  const weights = f32([1.5, -2]);
  const edit = ({ initializer }) => {
    const { name, dataType, dims } = initializer[0];
    const externalData = [{ key: 'location', value: 'weights.bin' }];
    initializer[0] = { name, dataType, dims, externalData, dataLocation: 1 };
  };
  const model = nestedModel({}, { y: op('Neg', [weights]) }, { edit });
  const page = await visit('model', {
    before: (page) => page.route('**/ort-*.wasm', (route) => route.abort()),
  });
  await drop(page, { 'weights.bin': bytesOf(weights), 'split.onnx': model });
  await page.click('#run');
  await textOf(page, '#run-note');
  expect(await rowsOf(page, 'results')).toEqual([['y', '[2] -1.5, 2']]);

  await page.click('#race');
  expect(await failureOn(page)).toMatch(/^Could not race\. onnxruntime-web failed: /);
});

test('a model that never ends can be stopped', async () => {
  const body = subgraph(
    { step: i64(0), going: bool(1), carried: f32([0]) },
    { again: op('Identity', ['going']), next: op('Neg', ['carried']) },
  );
  const page = await visit('model');
  await drop(page, {
    'endless.onnx': nestedModel({ x: f32([0]) }, { y: op('Loop', [null, bool(1), 'x'], { body }) }),
  });
  await page.click('#run');
  await page.getByRole('button', { name: 'Stop' }).click();
  expect(await failureOn(page)).toBe('Could not run the model. You stopped it.');
});

test('a file that is no model gets a plain reason', async () => {
  const page = await visit('model');
  const buffer = Buffer.from('version https://git-lfs.github.com/spec/v1');
  await page.setInputFiles('#model-file', { name: 'big.onnx', mimeType: 'text/plain', buffer });
  expect(await failureOn(page)).toMatch(/^Could not load big\.onnx\. .*Git LFS pointer/);
  expect(await page.isVisible('#report')).toBe(false);
});

test('every part fits a phone, and the page follows the colour scheme', async () => {
  const page = await visit('model', { viewport: { width: 320, height: 640 } });
  await page.route('**/tokenizer.json', (route) => route.abort());
  const name = 'long'.repeat(40);
  await drop(page, { [name]: onnxModel({ [name]: TWO_COLUMNS }, { y: op('Exp', [name]) }) });
  await page.locator('#trials').waitFor();
  for (const part of ['model', 'background', 'search']) {
    await page.click(`#${part}-tab`);
    await page.locator(`#${part}`).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  }

  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const colour = await page.$eval('html', (root) => getComputedStyle(root).backgroundColor);
    return Number(/\d+/.exec(colour)[0]);
  };
  expect(await brightness('light')).toBeGreaterThan(200);
  expect(await brightness('dark')).toBeLessThan(50);
});
