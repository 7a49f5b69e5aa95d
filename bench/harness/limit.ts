import { type Contestant, race } from './race.ts';

export type Simd = 'relaxed' | 'fixed';

const TILES = ['tile3x12', 'tile2x16', 'tile4x8'] as const;

/** The exports of limit.cpp. Each returns the number of operations that it did. */
type Tiles = Record<(typeof TILES)[number], () => number>;

/**
 * Races the contestants along with the bare inner loops, so that all meet the same machine. The
 * limit is the rate of the best loop, in billions of operations a second.
 */
export async function raceWithLimit<Name extends string>(
  contestants: Record<Name, Contestant>,
  simd: Simd,
): Promise<{ milliseconds: Record<Name, number>; limitGflops: number }> {
  const binary = fetch(`/build/wasm/bench/limit-${simd}.wasm`);
  const exports = (await WebAssembly.instantiateStreaming(binary)).instance.exports as Tiles;
  const loops = Object.fromEntries(TILES.map((tile) => [tile, exports[tile]])) as Tiles;
  const milliseconds = await race<Name | keyof Tiles>({ ...contestants, ...loops });
  const rates = TILES.map((tile) => loops[tile]() / milliseconds[tile] / 1e6);
  return { milliseconds, limitGflops: Math.max(...rates) };
}
