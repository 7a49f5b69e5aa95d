// Times a model's runs, and finds where the time goes. The demo measures in the same way.
import { type Feeds, type Model, type RunOptions, type StepProfile, Tensor } from 'lanewise';

/** The engine is still optimising code for about this long. */
const WARM_UP_MS = 200;
const MEASURE_MS = 800;
const PROFILE_MS = 300;
const FEWEST_RUNS = 3;

export interface OperatorTime {
  operator: string;
  steps: number;
  milliseconds: number;
  /** Of the time of all steps, from 0 to 1. */
  share: number;
}

export interface Measurement {
  /** The first run also plans for the shapes, on code that is not optimised yet. */
  milliseconds: { first: number; median: number; fastest: number };
  runs: number;
  /** The slowest first. */
  operators: OperatorTime[];
  /** In the order in which they run, with their mean times. */
  steps: StepProfile[];
}

export async function timed<Value>(work: () => Promise<Value>): Promise<[Value, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

/** Does the work `count` times, or if there is no count, for `duration` milliseconds. */
async function repeat(work: () => Promise<unknown>, duration: number, count?: number) {
  const end = performance.now() + (count === undefined ? duration : 0);
  let done = 0;
  for (; done < (count ?? FEWEST_RUNS) || performance.now() < end; done++) await work();
  return done;
}

/** Steps are matched by name and by their turn under it, since runs may take other branches. */
async function meanProfile(profile: () => Promise<StepProfile[]>, runs?: number) {
  const totals = new Map<string, StepProfile>();
  const addRun = async (): Promise<void> => {
    const turns = new Map<string, number>();
    for (const step of await profile()) {
      const turn = turns.get(step.name) ?? 0;
      turns.set(step.name, turn + 1);
      const key = `${turn} ${step.name}`;
      const milliseconds = step.milliseconds + (totals.get(key)?.milliseconds ?? 0);
      totals.set(key, { ...step, milliseconds });
    }
  };
  const count = await repeat(addRun, PROFILE_MS, runs);
  return [...totals.values()].map((step) => ({ ...step, milliseconds: step.milliseconds / count }));
}

function byOperator(steps: StepProfile[]): OperatorTime[] {
  const total = steps.reduce((sum, step) => sum + step.milliseconds, 0);
  const times = new Map<string, OperatorTime>();
  for (const { operator, milliseconds } of steps) {
    const time = times.get(operator) ?? { operator, steps: 0, milliseconds: 0, share: 0 };
    time.steps++;
    time.milliseconds += milliseconds;
    time.share = total > 0 ? time.milliseconds / total : 0;
    times.set(operator, time);
  }
  return [...times.values()].sort((a, b) => b.milliseconds - a.milliseconds);
}

/** Takes about a second and a half, unless it is given a count of `runs`. */
export async function measure(
  model: Model,
  feeds: Feeds,
  { runs, ...options }: RunOptions & { runs?: number } = {},
): Promise<Measurement> {
  const timeRun = async (): Promise<number> => {
    const [results, milliseconds] = await timed(() => model.run(feeds, options));
    for (const result of Object.values(results)) if (result instanceof Tensor) result.dispose();
    return milliseconds;
  };
  const first = await timeRun();
  await repeat(timeRun, WARM_UP_MS);
  const times: number[] = [];
  await repeat(async () => times.push(await timeRun()), MEASURE_MS, runs);
  times.sort((a, b) => a - b);
  const steps = await meanProfile(() => model.profile(feeds, options), runs);
  return {
    milliseconds: { first, median: times[times.length >> 1] ?? first, fastest: times[0] ?? first },
    runs: times.length,
    operators: byOperator(steps),
    steps,
  };
}
