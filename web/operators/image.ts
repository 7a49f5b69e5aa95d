// Between pictures and the tensors that models take.

import { createTensor } from '../create.ts';
import { invalidArgument, LanewiseError, show } from '../errors.ts';
import type { Tensor } from '../tensor.ts';
import { choice, given, integers, named, real, run, temporary } from './call.ts';
import { cast, clip, div, round, sub } from './elementwise.ts';
import { pad, reshape, slice, transpose } from './shaping.ts';

/** RGBA bytes, row by row: an `ImageData`, or what an image decoder gives in Node. */
export interface Pixels {
  readonly data: Uint8ClampedArray | Uint8Array;
  readonly width: number;
  readonly height: number;
}

type Size = readonly [height: number, width: number];
/** One number for all three channels, or one for each in the tensor's order. */
type PerChannel = number | readonly [number, number, number];

/** An element is `(byte * scale - mean) / std`. */
export interface PixelFormat {
  /** By default, `nchw`. */
  layout?: 'nchw' | 'nhwc';
  /** By default, `rgb`. */
  channels?: 'rgb' | 'bgr';
  /** By default, 1 / 255. */
  scale?: PerChannel;
  mean?: PerChannel;
  std?: PerChannel;
}

export interface FromImageOptions extends PixelFormat {
  /** By default, that of the image. */
  size?: Size;
  /** Keep the image's proportions, and centre it between borders. */
  letterbox?: boolean;
  /** The byte of the borders. By default, zero. */
  fill?: PerChannel;
}

export interface Placement {
  top: number;
  left: number;
  height: number;
  width: number;
}

function perChannel(value: PerChannel): number[] {
  const values: number[] = Array.isArray(value)
    ? [...(value as number[])]
    : Array<number>(3).fill(value as number);
  return values.length === 3
    ? values.map(real)
    : invalidArgument(`expected 3 channels, got ${show(value)}`);
}

/** An element is `byte * gain + bias`. */
function readFormat({
  layout = 'nchw',
  channels = 'rgb',
  scale = 1 / 255,
  mean = 0,
  std = 1,
}: PixelFormat) {
  const spreads = perChannel(std);
  const divide = (values: number[]) =>
    values.map((value, channel) => value / (spreads[channel] ?? 1));
  return {
    channelsFirst: choice(layout, ['nhwc', 'nchw']),
    bgr: choice(channels, ['rgb', 'bgr']),
    gain: divide(perChannel(scale)),
    bias: divide(perChannel(mean)).map((value) => -value),
  };
}

function checkSize(size: Size): Size {
  if (integers(size).length === 2 && size.every((length) => length > 0)) return size;
  return invalidArgument(`expected a positive [height, width], got ${show(size)}`);
}

function pixelsOf(source: Pixels | CanvasImageSource): Pixels {
  const fields = Object(source) as Partial<Record<string, number>>;
  if (ArrayBuffer.isView(fields.data)) return source as Pixels;
  const height =
    fields.naturalHeight ?? fields.videoHeight ?? fields.displayHeight ?? fields.height;
  const width = fields.naturalWidth ?? fields.videoWidth ?? fields.displayWidth ?? fields.width;
  if (!height || !width) invalidArgument(`expected pixels or a loaded image, got ${show(source)}`);
  try {
    const canvas = new OffscreenCanvas(width, height);
    const context =
      canvas.getContext('2d', { willReadFrequently: true }) ?? invalidArgument('no canvas');
    context.drawImage(source as CanvasImageSource, 0, 0);
    return context.getImageData(0, 0, width, height);
  } catch (error) {
    return invalidArgument(`could not draw ${show(source)}: ${String(error)}`);
  }
}

/** Where `fromImage` puts an image that it letterboxes: what maps a model's boxes back. */
export function letterbox(image: Size, size: Size): Placement {
  return named('letterbox', () => {
    const zoom = Math.min(checkSize(size)[0] / checkSize(image)[0], size[1] / image[1]);
    const height = Math.max(Math.round(image[0] * zoom), 1);
    const width = Math.max(Math.round(image[1] * zoom), 1);
    return {
      top: Math.floor((size[0] - height) / 2),
      left: Math.floor((size[1] - width) / 2),
      height,
      width,
    };
  });
}

/** Resizes bilinearly, normalises and lays out in one pass, as a batch of one. Alpha is dropped. */
export function fromImage(
  source: Pixels | CanvasImageSource,
  options?: FromImageOptions,
): Tensor<'float32'> {
  return named('fromImage', () => {
    const pixels = pixelsOf(source);
    const own = checkSize([pixels.height, pixels.width]);
    const size = checkSize(options?.size ?? own);
    const { top, left, height, width } = letterbox(options?.letterbox ? own : size, size);
    const { channelsFirst, bgr, gain, bias } = readFormat({ ...options });
    const bytes = temporary(createTensor(pixels.data, { dtype: 'uint8', shape: [...own, 4] }));
    const geometry = [...size, top, top + height, left, left + width];
    return run(
      'FromPixels',
      [bytes],
      [...geometry, channelsFirst, bgr, ...gain, ...bias, ...perChannel(options?.fill ?? 0)],
    );
  });
}

/** The one image of a tensor as [height, width, channels]. */
function channelsLast(x: Tensor, channelsFirst: number): Tensor {
  const shape = given(x).shape.length === 4 && x.shape[0] === 1 ? x.shape.slice(1) : x.shape;
  if (shape.length === 2 && x.size > 0) return reshape(x, [...shape, 1]);
  if (shape.length !== 3 || x.size === 0 || ![1, 3].includes(shape[channelsFirst ? 0 : 2] ?? 0)) {
    const expected = channelsFirst ? '[channels, height, width]' : '[height, width, channels]';
    throw new LanewiseError(
      'SHAPE_MISMATCH',
      `expected one image of 1 or 3 channels as ${expected}, got ${show(x.shape)}`,
    );
  }
  return channelsFirst ? transpose(reshape(x, shape), [1, 2, 0]) : reshape(x, shape);
}

/**
 * Undoes `fromImage` for one opaque image. One channel, or a matrix, is grey. Where there is no
 * `ImageData`, as in Node, the result is a plain object with its three fields.
 */
export function toImageData(x: Tensor, format?: PixelFormat): ImageData {
  return named('toImageData', () => {
    const { channelsFirst, bgr, gain, bias } = readFormat({ ...format });
    const image = cast(channelsLast(x, channelsFirst), 'float32');
    const [height = 0, width = 0] = image.shape;
    const vector = (values: number[]) => temporary(createTensor(values, {}));
    const levels = div(sub(image, vector(bias)), vector(gain));
    const bytes = cast(round(clip(levels, 0, 255)), 'uint8');
    const rgb = bgr ? slice(bytes, [0, 0, -1], undefined, [1, 1, -1]) : bytes;
    const unpadded = [0, 0] as const;
    const rgba = pad(rgb, [unpadded, unpadded, [0, 1]], { value: 255 });
    const data = new Uint8ClampedArray(rgba.data.buffer);
    return typeof ImageData === 'function'
      ? new ImageData(data, width, height)
      : ({ data, width, height } as ImageData);
  });
}
