// The browser side of the model suite.
import { init, loadModel, type Model, runtimeInfo } from 'lanewise';

import { type Arrays, relativeError } from '../../scripts/models/arrays.ts';
import {
  agreesWithPeer,
  CATALOGUE,
  type ModelName,
  type Peer,
} from '../../scripts/models/catalogue.ts';
import { raceWithLimit, type Simd } from '../harness/limit.ts';
import { lanewiseRunner, PEER_RUNNERS, toTensors } from './runners.ts';

const PROFILED_RUNS = 10;

export interface Request {
  name: ModelName;
  url: string;
  /** Left to the loader's probe if absent. */
  simd?: Simd;
}

export type Step = Awaited<ReturnType<Model['profile']>>[number];

export interface Measurement {
  name: ModelName;
  peer: Peer;
  simd: Simd;
  /** The distance from the peer's outputs, relative to their largest value. */
  error: number;
  milliseconds: number;
  /** Our time on tensors that are already in the heap, with results left there. */
  computeMilliseconds: number;
  peerMilliseconds: number;
  limitGflops: number;
  steps: Step[];
}

/** Each step's best time over several runs. */
async function profile(model: Model, feeds: Arrays): Promise<Step[]> {
  const inputs = toTensors(feeds);
  let best = await model.profile(inputs);
  for (let run = 1; run < PROFILED_RUNS; run++) {
    const steps = await model.profile(inputs);
    best = best.map((step, index) => {
      const again = steps[index] ?? step;
      return again.milliseconds < step.milliseconds ? again : step;
    });
  }
  return [...best];
}

export default async function measure({ name, url, simd: choice }: Request): Promise<Measurement> {
  const { peer, feeds: makeFeeds } = CATALOGUE[name];
  const feeds = makeFeeds();
  const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());

  await init({ simd: choice, sharedMemory: false });
  const { simd } = runtimeInfo();
  const model = await loadModel(bytes);
  const runOurs = lanewiseRunner(model);
  const runPeer = await PEER_RUNNERS[peer](bytes);

  const [actual, expected] = [await runOurs(feeds), await runPeer(feeds)];
  const error = relativeError(actual, expected);
  if (!agreesWithPeer(name, actual, expected)) {
    throw new Error(`outputs differ from ${peer}'s by ${error} of their largest value`);
  }

  const inputs = toTensors(feeds);
  const compute = async () => {
    for (const output of Object.values(await model.run(inputs))) output.dispose();
  };
  const contestants = { ours: () => runOurs(feeds), compute, peer: () => runPeer(feeds) };
  const { milliseconds, limitGflops } = await raceWithLimit(contestants, simd);
  return {
    name,
    peer,
    simd,
    error,
    milliseconds: milliseconds.ours,
    computeMilliseconds: milliseconds.compute,
    peerMilliseconds: milliseconds.peer,
    limitGflops,
    steps: await profile(model, feeds),
  };
}
