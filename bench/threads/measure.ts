// The browser side of the thread suite.
import type * as Lanewise from 'lanewise';

import { mapValues } from '../../scripts/models/arrays.ts';
import { CATALOGUE, type ModelName } from '../../scripts/models/catalogue.ts';
import type { Simd } from '../harness/limit.ts';
import { type Contestant, race } from '../harness/race.ts';

export interface Request {
  name: ModelName;
  url: string;
  threads: number;
  simd?: Simd;
}

/** Milliseconds, from typed arrays to typed arrays. */
export type Measurement = Record<'alone' | 'shared', number>;

async function contestant(
  { name, url, simd }: Request,
  options: { threads: number; sharedMemory: boolean },
): Promise<Contestant> {
  // Each URL gives a module of its own, and so an instance of its own.
  const copy = `/dist/index.js?${String(options.sharedMemory)}`;
  const { init, loadModel, runtimeInfo, tensor } = (await import(copy)) as typeof Lanewise;
  await init({ simd, ...options });
  const { threads, sharedMemory } = runtimeInfo();
  if (threads !== options.threads || sharedMemory !== options.sharedMemory) {
    throw new Error(
      `asked for ${JSON.stringify(options)}, but got ${JSON.stringify(runtimeInfo())}`,
    );
  }
  const model = await loadModel(url);
  const feeds = CATALOGUE[name].feeds();
  return async () => {
    const inputs = mapValues(feeds, ({ data, shape }) => tensor(data, { shape }));
    const outputs = Object.values<Lanewise.Tensor>(await model.run(inputs));
    const arrays = outputs.map(({ data }) => data);
    for (const used of [...Object.values(inputs), ...outputs]) used.dispose();
    return arrays;
  };
}

export default async function measure(request: Request): Promise<Measurement> {
  return race({
    alone: await contestant(request, { threads: 1, sharedMemory: false }),
    shared: await contestant(request, { threads: request.threads, sharedMemory: true }),
  });
}
