/** One unit of work, which is awaited if it returns a promise. */
export type Contestant = () => unknown;

export interface RaceOptions {
  /** In milliseconds. One that stands still at times leaves those times out. */
  clock?: () => number;
  /** More than one adds a rest before each round, in which the last contestant's stop spinning. */
  threads?: number;
  /** When the race may end before its last round. */
  seconds?: number;
}

const WARM_UP_MS = 300;
const ROUND_MS = 50;
const REST_MS = 30;
/** A race ends early, once it has had its time and the least number of rounds. */
const ROUNDS = { least: 3, most: 12, seconds: 5 };
/** All cores are undisturbed at once far less often than one is, so threads race this much longer. */
const THREADED_PATIENCE = 3;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Repeats the work for at least that long, and returns the mean milliseconds of one run. */
async function timeRound(
  work: Contestant,
  duration: number,
  { clock = () => performance.now(), threads = 1 }: RaceOptions,
): Promise<number> {
  // Lets the engine install newly optimised code, and collect garbage, outside the timing.
  await sleep(threads > 1 ? REST_MS : 0);
  const start = clock();
  let runs = 0;
  let elapsed = 0;
  while (elapsed < duration) {
    const result = work();
    if (result instanceof Promise) await result;
    runs++;
    elapsed = clock() - start;
  }
  return elapsed / runs;
}

/**
 * The milliseconds that each contestant takes. Other tenants of a machine slow a core for seconds
 * at a time, so the contestants alternate over short rounds and each keeps its best. The first
 * round is longer, to warm them up.
 */
export async function race<Name extends string>(
  contestants: Record<Name, Contestant>,
  options: RaceOptions = {},
): Promise<Record<Name, number>> {
  const lanes = Object.entries<Contestant>(contestants).map(([name, work]) => ({
    name,
    work,
    best: Infinity,
  }));
  const { threads = 1, seconds = ROUNDS.seconds } = options;
  const patience = threads > 1 ? THREADED_PATIENCE : 1;
  const deadline = performance.now() + 1000 * seconds * patience;
  for (let round = 0; round <= ROUNDS.most * patience; round++) {
    if (round >= ROUNDS.least && performance.now() > deadline) break;
    for (const lane of lanes) {
      const time = await timeRound(lane.work, round === 0 ? WARM_UP_MS : ROUND_MS, options);
      lane.best = Math.min(lane.best, time);
    }
  }
  return Object.fromEntries(lanes.map(({ name, best }) => [name, best])) as Record<Name, number>;
}
