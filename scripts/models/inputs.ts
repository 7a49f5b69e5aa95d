// Seeded inputs that resemble what each model was trained on. On plain noise a detector finds
// nothing, and outputs that are all near zero would agree with almost any mistake.
import type { Arrays, PlainTensor } from './arrays.ts';

/** Uniform numbers in [0, 1) from a 32-bit linear congruential generator. */
function seededRandom(): () => number {
  let state = 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

type Colour = readonly [red: number, green: number, blue: number];

/** The colour, from 0 to 1, at a point. Both coordinates are in units of the image's height. */
type Scene = (x: number, y: number) => Colour;

// Front to back: centre x, centre y, radius x, radius y, colour.
const PORTRAIT_ELLIPSES: readonly (readonly [number, number, number, number, Colour])[] = [
  [0.44, 0.36, 0.022, 0.012, [0.15, 0.1, 0.1]], // eyes
  [0.56, 0.36, 0.022, 0.012, [0.15, 0.1, 0.1]],
  [0.5, 0.43, 0.018, 0.02, [0.72, 0.52, 0.42]], // nose
  [0.5, 0.5, 0.05, 0.012, [0.6, 0.3, 0.3]], // mouth
  [0.5, 0.4, 0.135, 0.18, [0.85, 0.65, 0.54]], // face
  [0.5, 0.33, 0.16, 0.19, [0.2, 0.13, 0.1]], // hair
  [0.5, 0.6, 0.07, 0.1, [0.75, 0.55, 0.45]], // neck
  [0.5, 1, 0.38, 0.38, [0.15, 0.25, 0.5]], // shoulders
];

/** A person's head and shoulders in front of a wall. */
export const portrait: Scene = (x, y) =>
  PORTRAIT_ELLIPSES.find(
    ([centreX, centreY, radiusX, radiusY]) =>
      Math.hypot((x - centreX) / radiusX, (y - centreY) / radiusY) < 1,
  )?.[4] ?? [0.8 - 0.2 * y, 0.82 - 0.1 * x, 0.78];

// Five rows of three dots a letter, one octal digit a row.
const LETTERS = [0o55755, 0o74647, 0o44447, 0o44447, 0o25552, 0];

/** Dark block letters on paper: lines of "HELLO HELLO ...". */
export function printedText(lines: number): Scene {
  return (x, y) => {
    const [column, row] = [Math.floor(x * lines * 7), Math.floor(y * lines * 7)];
    const letter = LETTERS[Math.floor(column / 4) % LETTERS.length] ?? 0;
    const [dotColumn, dotRow] = [(column % 4) - 1, (row % 7) - 1];
    const inLetter = dotColumn >= 0 && dotRow >= 0 && dotRow < 5;
    const inked = inLetter && (letter >> (14 - 3 * dotRow - dotColumn)) % 2 === 1;
    return inked ? [0.1, 0.1, 0.15] : [0.92, 0.9, 0.86];
  };
}

export interface ImageFormat {
  size: readonly [height: number, width: number];
  layout: 'NCHW' | 'NHWC';
  /** The values that black and white map to. */
  range: readonly [number, number];
  batch?: number;
}

/** Pictures of a scene with sensor noise, each shifted a little further than the one before. */
export function image(scene: Scene, format: ImageFormat): PlainTensor {
  const { size, layout, range, batch = 1 } = format;
  const [height, width] = size;
  const [black, white] = range;
  const random = seededRandom();
  const pixels = height * width;
  const [pixelStride, channelStride] = layout === 'NCHW' ? [1, pixels] : [3, 1];
  const data = new Float32Array(batch * 3 * pixels);
  for (let item = 0; item < batch; item++) {
    for (let pixel = 0; pixel < pixels; pixel++) {
      const colour = scene(
        (pixel % width) / height + 0.3 * item,
        Math.floor(pixel / width) / height,
      );
      colour.forEach((value, channel) => {
        const noisy = value + 0.06 * (random() - 0.5);
        const index = item * 3 * pixels + pixel * pixelStride + channel * channelStride;
        data[index] = black + (white - black) * noisy;
      });
    }
  }
  const shape = layout === 'NCHW' ? [batch, 3, height, width] : [batch, height, width, 3];
  return { dtype: 'float32', shape, data };
}

const BERT_VOCABULARY = { padding: 0, start: 101, separator: 102, firstWord: 1996, words: 27000 };

/** BERT's three inputs for sentences of these lengths, padded to `width` tokens. */
export function sentences(lengths: readonly number[], width = Math.max(...lengths)): Arrays {
  const { padding, start, separator, firstWord, words } = BERT_VOCABULARY;
  const random = seededRandom();
  const matrix = (element: (position: number, length: number) => number): PlainTensor => ({
    dtype: 'int64',
    shape: [lengths.length, width],
    data: BigInt64Array.from(
      lengths.flatMap((length) =>
        Array.from({ length: width }, (_, position) => BigInt(element(position, length))),
      ),
    ),
  });
  return {
    input_ids: matrix((position, length) => {
      if (position === 0) return start;
      if (position < length - 1) return firstWord + Math.floor(random() * words);
      return position < length ? separator : padding;
    }),
    attention_mask: matrix((position, length) => Number(position < length)),
    token_type_ids: matrix((position, length) =>
      Number(position > length / 2 && position < length),
    ),
  };
}

/** Values from -1 to 1. */
export function uniform(...shape: number[]): PlainTensor {
  const random = seededRandom();
  const length = shape.reduce((size, next) => size * next, 1);
  return { dtype: 'float32', shape, data: Float32Array.from({ length }, () => 2 * random() - 1) };
}

/** Maps -1 to 1 onto the range of a byte. */
export function asBytes({ shape, data }: PlainTensor): PlainTensor {
  const clamped = Uint8ClampedArray.from(data as Float32Array, (value) => 127.5 * (value + 1));
  return { dtype: 'uint8', shape, data: new Uint8Array(clamped.buffer) };
}

/** Silero VAD's inputs for the first 32 ms of a sung vowel. */
export function voiceFrame(): Arrays {
  const [rate, pitch, length] = [16000, 140, 512];
  const data = Float32Array.from({ length }, (_, sample) =>
    [1, 2, 4, 5, 8].reduce(
      (sum, harmonic) => sum + 0.08 * Math.sin((2 * Math.PI * harmonic * pitch * sample) / rate),
      0,
    ),
  );
  return {
    input: { dtype: 'float32', shape: [1, length], data },
    state: { dtype: 'float32', shape: [2, 1, 128], data: new Float32Array(256) },
    sr: { dtype: 'int64', shape: [], data: BigInt64Array.of(BigInt(rate)) },
  };
}
