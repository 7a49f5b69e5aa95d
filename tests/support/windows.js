/** Channel counts on both sides of every likely vector and tile width. */
export const RAGGED_CHANNELS = [1, 2, 3, 4, 5, 7, 8, 11, 12, 13, 16, 17, 24, 31, 33, 40, 67];

/** ONNX window attributes with explicit padding, and an image that holds at least one window. */
export function randomWindow({ integer, integers, chance }, rank) {
  const largest = rank === 3 ? 3 : 5;
  const kernel = integers(rank, 1, largest);
  const dilations = chance(0.3) ? integers(rank, 1, 3) : undefined;
  const strides = chance(0.6) ? integers(rank, 1, 3) : undefined;
  const pads = chance(0.7) ? [...kernel, ...kernel].map((size) => integer(0, size - 1)) : undefined;
  const image = kernel.map(
    (size, axis) => size * (dilations?.[axis] ?? 1) + integer(0, 2 * largest - 2),
  );
  return { kernel, image, attributes: { strides, dilations, pads } };
}
