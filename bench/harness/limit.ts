import type { Simd } from 'lanewise';

import { type Contestant, race } from './race.ts';

const TILES = ['tile3x12', 'tile2x16', 'tile4x8'] as const;
/** The three together fill one round of a race. */
const LOOP_MS = 17;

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
  const loops = (await WebAssembly.instantiateStreaming(binary)).instance.exports as Tiles;
  let limitGflops = 0;
  const limit = () => {
    for (const tile of TILES) {
      const start = performance.now();
      let operations = 0;
      while (performance.now() < start + LOOP_MS) operations += loops[tile]();
      limitGflops = Math.max(limitGflops, operations / (performance.now() - start) / 1e6);
    }
  };
  const milliseconds = await race<Name | 'limit'>({ ...contestants, limit });
  return { milliseconds, limitGflops };
}
