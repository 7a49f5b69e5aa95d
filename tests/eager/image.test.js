import { fromImage, letterbox, tensor, toImageData } from 'lanewise';

import { serveFolder } from '../../scripts/browser/server.ts';
import { root } from '../../scripts/paths.ts';
import { f32, sequence } from '../support/arrays.js';
import { startChromium } from '../support/chromium.js';
import { expectClose } from '../support/close.js';
import { seededRandom } from '../support/random.js';

function picture(random, height, width) {
  const data = Uint8ClampedArray.from(random.integers(height * width * 4, 0, 255));
  return { data, height, width };
}

function bilinear({ data, height, width }, box, y, x, channel) {
  const taps = (index, from, to) => {
    const place = Math.min(Math.max(((index + 0.5) * from) / to - 0.5, 0), from - 1);
    return [
      [Math.floor(place), 1 - (place % 1)],
      [Math.ceil(place), place % 1],
    ];
  };
  let value = 0;
  for (const [row, down] of taps(y, height, box.height)) {
    for (const [column, across] of taps(x, width, box.width))
      value += down * across * data[4 * (row * width + column) + channel];
  }
  return value;
}

test.each(sequence(40))('fromImage agrees with a naive one, seed %d', (seed) => {
  const random = seededRandom(seed);
  const image = picture(random, ...random.integers(2, 1, 14));
  const [height, width] = random.integers(2, 1, 14);
  const [mean, std, fill] = [
    [0.4, 0.5, 0.6],
    [0.2, 0.3, 0.25],
    [114, 0, 255],
  ];
  const options = {
    size: [height, width],
    mean,
    std,
    fill,
    layout: random.pick(['nchw', 'nhwc']),
    channels: random.pick(['rgb', 'bgr']),
    letterbox: random.chance(),
  };
  const box = options.letterbox
    ? letterbox([image.height, image.width], options.size)
    : { top: 0, left: 0, height, width };
  const planar = options.layout === 'nchw';
  const values = sequence(3 * height * width, (index) => {
    const channel = planar ? Math.floor(index / (height * width)) : index % 3;
    const pixel = planar ? index % (height * width) : Math.floor(index / 3);
    const [y, x] = [Math.floor(pixel / width) - box.top, (pixel % width) - box.left];
    const inside = y >= 0 && y < box.height && x >= 0 && x < box.width;
    const byte = inside
      ? bilinear(image, box, y, x, options.channels === 'bgr' ? 2 - channel : channel)
      : fill[channel];
    return (byte / 255 - mean[channel]) / std[channel];
  });
  const expected = f32(values, planar ? [1, 3, height, width] : [1, height, width, 3]);
  expectClose({ image: fromImage(image, options) }, { image: expected });
});

test('letterbox centres the largest copy that fits', () => {
  expect(letterbox([480, 640], [320, 320])).toEqual({ top: 40, left: 0, height: 240, width: 320 });
  expect(letterbox([1000, 1], [10, 11])).toEqual({ top: 0, left: 5, height: 10, width: 1 });
});

test.each([{}, { layout: 'nhwc', channels: 'bgr', mean: [0.4, 0.5, 0.6], std: 0.2 }, { scale: 1 }])(
  'toImageData undoes fromImage with %j',
  (format) => {
    const image = picture(seededRandom(1), 5, 7);
    const { data, height, width } = toImageData(fromImage(image, format), format);
    const opaque = Array.from(image.data, (byte, index) => (index % 4 === 3 ? 255 : byte));
    expect({ data: [...data], height, width }).toEqual({ ...image, data: opaque });
  },
);

test('toImageData shows a matrix as grey, and clips', () => {
  expect([...toImageData(tensor([[-1, 0.2, 2]])).data]).toEqual([
    0, 0, 0, 255, 51, 51, 51, 255, 255, 255, 255, 255,
  ]);
});

test('in a browser, takes what a canvas draws and gives an ImageData', async () => {
  const [chromium, server] = await Promise.all([startChromium(), serveFolder(root)]);
  try {
    const page = await chromium.newPage();
    await page.goto(`${server.origin}/bench/harness/page.html`);
    const results = await page.evaluate(`import('lanewise').then(async (lanewise) => {
      await lanewise.init({ simd: '${SIMD}' });
      const pixels = new ImageData(Uint8ClampedArray.of(1, 2, 3, 255, 4, 5, 6, 255), 2, 1);
      const canvas = Object.assign(document.createElement('canvas'), { width: 2, height: 1 });
      canvas.getContext('2d').putImageData(pixels, 0, 0);
      // The size that it is shown at does not count.
      const image = Object.assign(new Image(9, 9), { src: canvas.toDataURL() });
      await image.decode();
      return [pixels, canvas, image, await createImageBitmap(canvas)].map((source) => {
        const back = lanewise.toImageData(lanewise.fromImage(source));
        return [back instanceof ImageData, ...back.data];
      });
    })`);
    expect(results).toEqual(Array(4).fill([true, 1, 2, 3, 255, 4, 5, 6, 255]));
  } finally {
    await Promise.all([chromium.close(), server.close()]);
  }
});
