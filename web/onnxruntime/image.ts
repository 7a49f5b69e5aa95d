// Between pixels, whose four channels are interleaved, and the planes of an image tensor.

import { refuse, reject } from './errors.ts';

type Format = 'RGB' | 'RGBA' | 'BGR' | 'RBG';
type PerChannel = number | readonly number[];

export type ImageSource = ImageData | HTMLImageElement | ImageBitmap | string;

interface CommonOptions {
  tensorLayout?: 'NCHW' | 'NHWC';
  /** A value is `(pixel + bias) / mean`, for red, green, blue and alpha. By default, 0 to 1. */
  norm?: { bias?: PerChannel; mean?: PerChannel };
}

export interface FromImageOptions extends CommonOptions {
  tensorFormat?: Format;
  dataType?: 'float32' | 'uint8';
  resizedHeight?: number;
  resizedWidth?: number;
}

export interface ToImageOptions extends CommonOptions {
  /** Of the tensor. */
  format?: Format;
}

/** For each plane, its offset in a pixel and its scaling. */
function planesOf(format: Format, { tensorLayout, norm }: CommonOptions) {
  if (tensorLayout === 'NHWC') refuse('tensorLayout "NHWC"', 'use "NCHW"');
  const pick = (values: PerChannel | undefined, offset: number): number | undefined =>
    typeof values === 'number' ? values : values?.[offset];
  return Array.from(format, (letter) => {
    const offset = 'RGBA'.indexOf(letter);
    return { offset, bias: pick(norm?.bias, offset) ?? 0, mean: pick(norm?.mean, offset) ?? 255 };
  });
}

async function pixelsOf(source: ImageSource): Promise<ImageData> {
  if (typeof source === 'string') {
    return pixelsOf(await createImageBitmap(await (await fetch(source)).blob()));
  }
  if ('data' in source) return source;
  const { width, height } = source;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context?.drawImage(source, 0, 0);
  return context?.getImageData(0, 0, width, height) ?? reject('the image cannot be drawn');
}

/** @internal */
export async function readImage(
  source: ImageSource,
  options: FromImageOptions,
): Promise<[data: Float32Array, dims: number[]]> {
  const { data: pixels, height, width } = await pixelsOf(source);
  // ONNX Runtime keeps the alpha channel of an element, and of nothing else.
  const isElement = typeof source === 'object' && 'naturalWidth' in source;
  const { tensorFormat = isElement ? 'RGBA' : 'RGB' } = options;
  const { dataType, resizedHeight = height, resizedWidth = width } = options;
  if (dataType === 'uint8') refuse('dataType "uint8"', 'use "float32"');
  if (resizedHeight !== height || resizedWidth !== width) {
    refuse('resizedHeight or resizedWidth', 'resize with createImageBitmap() first');
  }
  const planes = planesOf(tensorFormat, options);
  const area = height * width;
  const data = new Float32Array(planes.length * area);
  planes.forEach(({ offset, bias, mean }, plane) => {
    for (let at = 0; at < area; at++) {
      data[plane * area + at] = ((pixels[4 * at + offset] ?? 0) + bias) / mean;
    }
  });
  return [data, [1, planes.length, height, width]];
}

/** @internal */
export function writeImage(
  data: ArrayLike<unknown>,
  dims: readonly number[],
  options: ToImageOptions,
): ImageData {
  const { format = 'RGB' } = options;
  const [, channels, height = 0, width = 0] = dims;
  if (dims.length !== 4 || channels !== format.length) {
    reject(`${format} takes [1, ${format.length}, height, width], got [${dims.join(', ')}]`);
  }
  const area = height * width;
  const pixels = new Uint8ClampedArray(4 * area).fill(255);
  planesOf(format, options).forEach(({ offset, bias, mean }, plane) => {
    // ONNX Runtime takes the bias off before it scales, so this is no inverse of readImage.
    for (let at = 0; at < area; at++) {
      pixels[4 * at + offset] = (Number(data[plane * area + at]) - bias) * mean;
    }
  });
  return new ImageData(pixels, width, height);
}

/** @internal */
export function toDataUrl(image: ImageData): string {
  const { width, height } = image;
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}
