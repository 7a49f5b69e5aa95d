// Inputs for a model of which only the signature is known. The demo makes the same.
import { cast, constantOfShape, type Feeds, type Tensor, type ValueInfo, zeros } from 'lanewise';

export interface Choices {
  /** By the names that `freeDimensions` gives. */
  dimensions?: ReadonlyMap<string, number>;
  /** Whole shapes, by input. */
  shapes?: ReadonlyMap<string, number[]>;
  /** One value for all of an input's elements. */
  fills?: ReadonlyMap<string, number>;
}

/** Each dimension's length, or its name if it is free. An input of any rank is taken as a vector. */
function dimensionsOf({ name, shape }: ValueInfo): (number | string)[] {
  return (shape ?? [null]).map((length, axis) => length ?? `${name}:${axis}`);
}

function usualLength(name: string, axis: number, rank: number): number {
  // With an empty key-value cache, a decoder's mask is as long as its tokens.
  if (/^past_\w*length$/.test(name)) return 0;
  if (/batch/i.test(name) || (axis === 0 && rank > 1)) return 1;
  if (/channel/i.test(name)) return 3;
  return rank === 4 && !/seq/i.test(name) ? 224 : 128;
}

/** The dimensions that a model leaves open, each with a length that is usual for its kind. */
export function freeDimensions(inputs: readonly ValueInfo[]): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const dimensions of inputs.map(dimensionsOf)) {
    dimensions.forEach((name, axis) => {
      if (typeof name === 'number' || lengths.has(name)) return;
      lengths.set(name, usualLength(name, axis, dimensions.length));
    });
  }
  return lengths;
}

/** The same numbers every time, spread evenly from `least` up to `least + range`. */
function noise(shape: number[], least: number, range: number): Tensor {
  const values = zeros(shape);
  const { data } = values;
  for (let index = 0, state = 1; index < data.length; index++) {
    state = (state * 48271) % 0x7fffffff;
    data[index] = least + range * (state / 0x7fffffff);
  }
  return values;
}

function sampleTensor({ name, dtype }: ValueInfo, shape: number[], fill?: number): Tensor {
  if (dtype === 'string') return constantOfShape(shape, String(fill ?? 'text'));
  if (fill !== undefined) return constantOfShape(shape, fill, dtype);
  if (/mask/i.test(name)) return constantOfShape(shape, 1, dtype);
  if (/^(sr|sampl(e|ing)_?rate)$/i.test(name)) return cast(constantOfShape(shape, 16000), dtype);
  if (dtype.includes('float')) return cast(noise(shape, 0, 1), dtype);
  if (dtype === 'uint8' || dtype === 'int8') {
    return cast(noise(shape, dtype === 'int8' ? -128 : 0, 255), dtype);
  }
  // Wider integers tend to be indices, and zero is the one that is always in range.
  return zeros(shape, dtype);
}

/** A sequence gets one tensor. An optional input is left out, unless a choice names it. */
export function sampleFeeds(inputs: readonly ValueInfo[], choices: Choices = {}): Feeds {
  const { dimensions = [], shapes, fills } = choices;
  const lengths = new Map([...freeDimensions(inputs), ...dimensions]);
  const lengthOf = (one: number | string) =>
    typeof one === 'number' ? one : (lengths.get(one) ?? 1);
  const feeds = inputs.map((input) => {
    const [shape, fill] = [shapes?.get(input.name), fills?.get(input.name)];
    if (input.optional && !shape && fill === undefined) return [input.name, null] as const;
    const sample = sampleTensor(input, shape ?? dimensionsOf(input).map(lengthOf), fill);
    return [input.name, input.sequence ? [sample] : sample] as const;
  });
  return Object.fromEntries(feeds);
}
