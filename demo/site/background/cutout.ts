import { fromImage, type Model } from 'lanewise';

import { timed } from '../../../cli/measure.ts';

/** Of the model's square input and mask. */
const SIDE = 256;

export function contextOf(canvas: HTMLCanvasElement, willReadFrequently = false) {
  const context = canvas.getContext('2d', { willReadFrequently });
  if (context) return context;
  throw new Error('This browser gives no 2D canvas.');
}

const small = contextOf(
  Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE }),
  true,
);

/** Draws the person in `picture` on `target`, and returns the milliseconds that the model took. */
export async function cutOut(
  model: Model,
  picture: HTMLCanvasElement,
  target: CanvasRenderingContext2D,
): Promise<number> {
  // The canvas shrinks it, so that only this many pixels have to be read back.
  small.globalCompositeOperation = 'copy';
  small.drawImage(picture, 0, 0, SIDE, SIDE);
  const pixels = small.getImageData(0, 0, SIDE, SIDE);
  using image = fromImage(pixels, { layout: 'nhwc' });
  const [{ activation_10: mask }, milliseconds] = await timed(() => model.run({ input_1: image }));

  (mask?.data as Float32Array).forEach((certainty, index) => {
    // A steeper slope about one half gives a crisper edge. The array clamps.
    pixels.data[4 * index + 3] = 255 * (0.5 + 2 * (certainty - 0.5));
  });
  small.putImageData(pixels, 0, 0);
  target.globalCompositeOperation = 'copy';
  target.drawImage(small.canvas, 0, 0, picture.width, picture.height);
  target.globalCompositeOperation = 'source-in';
  target.drawImage(picture, 0, 0);
  return milliseconds;
}
