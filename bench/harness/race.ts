/** One unit of work, which is awaited if it returns a promise. */
export type Contestant = () => unknown;

const WARM_UP_MS = 400;
const WARM_UP_RUNS = 3;
const ROUND_MS = 60;
const ROUNDS = 12;

/** Repeats the work for at least that long, and returns the mean milliseconds of one run. */
async function timeRound(work: Contestant, duration: number, minimumRuns = 1): Promise<number> {
  // Lets the engine install newly optimised code, and collect garbage, outside the timing.
  await new Promise((resolve) => setTimeout(resolve));
  const start = performance.now();
  let runs = 0;
  let elapsed = 0;
  while (elapsed < duration || runs < minimumRuns) {
    const result = work();
    if (result instanceof Promise) await result;
    runs++;
    elapsed = performance.now() - start;
  }
  return elapsed / runs;
}

/**
 * The milliseconds that each contestant takes. Other tenants of a machine slow a core for seconds
 * at a time, so the contestants alternate over short rounds and each keeps its best.
 */
export async function race<Name extends string>(
  contestants: Record<Name, Contestant>,
): Promise<Record<Name, number>> {
  const lanes = Object.entries<Contestant>(contestants).map(([name, work]) => ({
    name,
    work,
    best: Infinity,
  }));
  for (const { work } of lanes) await timeRound(work, WARM_UP_MS, WARM_UP_RUNS);
  for (let round = 0; round < ROUNDS; round++) {
    for (const lane of lanes) lane.best = Math.min(lane.best, await timeRound(lane.work, ROUND_MS));
  }
  return Object.fromEntries(lanes.map(({ name, best }) => [name, best])) as Record<Name, number>;
}
