// The browser side of the model suite.
import type { Feeds, Model, StepProfile } from 'lanewise';

import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import type { ChosenModel } from '../harness/choice.ts';
import { raceWithLimit } from '../harness/limit.ts';
import { race } from '../harness/race.ts';
import {
  checkOutputs,
  fetchBytes,
  LOADERS,
  loadLanewise,
  type Settings,
  toTensors,
} from '../harness/runtimes.ts';
import type { Duel } from '../harness/speedup.ts';

const PROFILED_RUNS = 10;

export interface Request extends ChosenModel, Settings {
  profile: boolean;
}

export interface Measurement extends Duel {
  /** The distance from the peer's outputs, relative to their largest value. */
  error: number;
  /** Only on one thread. */
  limitGflops?: number;
  /** Only on several threads: our time on one, with plain memory. */
  aloneMilliseconds?: number;
  steps: StepProfile[];
}

/** Each step's best time over several runs. */
async function profile(model: Model, inputs: Feeds, runs: number): Promise<StepProfile[]> {
  let best = await model.profile(inputs);
  for (let run = 1; run < runs; run++) {
    const steps = await model.profile(inputs);
    best = best.map((step, index) => {
      const again = steps[index] ?? step;
      return again.milliseconds < step.milliseconds ? again : step;
    });
  }
  return best;
}

export default async function measure(request: Request): Promise<Measurement> {
  const { name, url, threads } = request;
  const feeds = CATALOGUE[name].feeds();
  const bytes = await fetchBytes(url);
  const { lanewise, model, run } = await loadLanewise(bytes, request);
  const peer = await LOADERS[request.peer](bytes, request);
  const error = checkOutputs(name, await run(feeds), await peer.run(feeds));
  const contestants = { milliseconds: () => run(feeds), peerMilliseconds: () => peer.run(feeds) };

  let figures;
  if (threads > 1) {
    // Another URL gives another module, and so an instance of its own.
    const alone = await loadLanewise(bytes, { ...request, threads: 1 }, '/dist/index.js?alone');
    figures = await race({ ...contestants, aloneMilliseconds: () => alone.run(feeds) }, request);
  } else {
    const { simd } = lanewise.runtimeInfo();
    const { milliseconds, limitGflops } = await raceWithLimit(contestants, simd);
    figures = { ...milliseconds, limitGflops };
  }
  const runs = request.profile ? PROFILED_RUNS : 1;
  return { ...figures, error, steps: await profile(model, toTensors(lanewise, feeds), runs) };
}
