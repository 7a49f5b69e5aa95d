/* global document, ImageData, OffscreenCanvas */
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { ensureModel } from '../../scripts/models/files.ts';
import { photographs } from '../models/samples.js';
import { f32, sequence } from '../support/arrays.js';
import { runLitert } from '../support/litert.js';
import { drop, failureOn, textOf, useSite } from './site.js';

const SIDE = 256;
const [PORTRAIT] = photographs(SIDE, SIDE, [0, 255]);
const PIXELS = sequence(SIDE * SIDE, (pixel) => PORTRAIT.slice(3 * pixel, 3 * pixel + 3));

/** One frame of Y4M video, in BT.601 with chroma at every other row and column. */
function videoOf(pixels) {
  const plane = (some, base, ...weights) =>
    some.map((rgb) =>
      rgb.reduce((sum, value, at) => sum + (weights[at] * value) / 255, base + 0.5),
    );
  const sparse = pixels.filter((_, at) => at % 2 === 0 && Math.floor(at / SIDE) % 2 === 0);
  return Buffer.concat([
    Buffer.from(`YUV4MPEG2 W${SIDE} H${SIDE} F30:1 Ip A1:1 C420jpeg\nFRAME\n`),
    Buffer.from(plane(pixels, 16, 65.481, 128.553, 24.966)),
    Buffer.from(plane(sparse, 128, -37.797, -74.203, 112)),
    Buffer.from(plane(sparse, 128, 112, -93.786, -18.214)),
  ]);
}

const visit = useSite(async (folder) => {
  const video = join(folder, 'camera.y4m');
  await writeFile(video, videoOf(PIXELS));
  return ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${video}`];
});

async function pngOf(page, pixels) {
  const encode = async ([rgba, side]) => {
    const canvas = new OffscreenCanvas(side, side);
    canvas.getContext('2d').putImageData(new ImageData(Uint8ClampedArray.from(rgba), side), 0, 0);
    return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
  };
  return page.evaluate(encode, [Uint8Array.from(pixels.flatMap((rgb) => [...rgb, 255])), SIDE]);
}

/** The page must keep the pixels that LiteRT takes for a person, in their colours, and no others. */
async function expectCutOut(page, pixels) {
  const model = readFileSync(await ensureModel('selfie-segmentation'));
  const input_1 = f32(
    pixels.flat().map((byte) => byte / 255),
    [1, SIDE, SIDE, 3],
  );
  const isPerson = Array.from(
    (await runLitert(model, { input_1 })).activation_10.data,
    (certainty) => certainty > 0.5,
  );

  // The sample that the page starts with has another width.
  await page.locator(`#cutout[width="${SIDE}"]`).waitFor();
  const rgba = await page.$eval('#cutout', (canvas) =>
    Uint8Array.from(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data),
  );
  const shareOf = (holds) => pixels.filter((_, at) => holds(at)).length / pixels.length;
  const isKept = (at) => rgba[4 * at + 3] > 127;
  const isRecoloured = (at) => Math.abs(rgba[4 * at + 1] - pixels[at][1]) > 24;
  expect(shareOf((at) => isPerson[at])).toBeGreaterThan(0.25);
  expect(shareOf((at) => isPerson[at])).toBeLessThan(0.75);
  expect(shareOf((at) => isKept(at) !== isPerson[at])).toBeLessThan(0.03);
  expect(shareOf((at) => isKept(at) && isRecoloured(at))).toBeLessThan(0.01);
}

test('it cuts the person out of the camera, and lets the camera go when the part is left', async () => {
  const spyOnCamera = () => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wish) => (globalThis.stream = await open(wish));
  };
  const page = await visit('background', {
    permissions: ['camera'],
    before: (page) => page.addInitScript(spyOnCamera),
  });
  await page.getByRole('button', { name: 'Use my camera' }).click();
  await expectCutOut(page, PIXELS);
  await page.$eval('#frame-rate', (figure) => figure.replaceChildren());
  await textOf(page, '#frame-rate', /^[1-9]\d*$/);

  await page.getByRole('tab', { name: 'Try your own model' }).click();
  await page.waitForFunction(() => !globalThis.stream.active);
  expect(await page.textContent('#camera')).toBe('Use my camera');
});

test('it cuts the person out of a dropped photo, and saves that', async () => {
  const mirrored = PIXELS.map((_, at) => PIXELS[at + SIDE - 1 - 2 * (at % SIDE)]);
  const page = await visit('background');
  await textOf(page, '#frame-rate');
  await drop(page, { 'me.png': await pngOf(page, mirrored) });
  await expectCutOut(page, mirrored);

  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
  const saved = readFileSync(await download.path()).toString('base64');
  expect(await page.$eval('#cutout', (canvas) => canvas.toDataURL())).toContain(saved);
});

test('it says plainly that a file is no photo, or that the camera is forbidden', async () => {
  const page = await visit('background', { permissions: [] });
  await drop(page, { 'notes.txt': 'Buy milk' });
  expect(await failureOn(page)).toMatch(/^Could not use notes\.txt\. .*decoded/);
  await page.click('#camera');
  expect(await failureOn(page)).toMatch(/^Could not use the camera\. \w/);
  expect(await page.textContent('#camera')).toBe('Use my camera');
});

test('the keyboard reaches its controls and the other parts', async () => {
  const page = await visit('background');
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return page.evaluate(() => document.activeElement.id || document.activeElement.value);
  };
  await page.locator('#cutout[width]').waitFor();
  expect(await press('Tab', 'Tab', 'End')).toBe('split');
  expect(await page.getAttribute('#stage', 'style')).toContain('--split: 100%');
  expect([await press('Tab'), await press('Tab')]).toEqual(['camera', 'photo']);
  expect(await press('Tab', 'ArrowRight')).toBe('blur');
  expect(await page.isVisible('#backdrop')).toBe(true);

  await page.focus('#background-tab');
  expect(await press('ArrowLeft')).toBe('model-tab');
  await page.getByRole('tabpanel', { name: 'Try your own model' }).waitFor();
  expect(await press('Tab')).toBe('model-file');
});
