// The browser side of the start-up suite. The page has imported no runtime before the clock starts.
import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import type { ChosenModel } from '../harness/choice.ts';
import { sleep } from '../harness/race.ts';
import {
  checkOutputs,
  fetchBytes,
  LOADERS,
  type Runtime,
  type Settings,
} from '../harness/runtimes.ts';

/** The browser is still busy with a new page for about this long. */
const SETTLING_MS = 300;

export interface Request extends ChosenModel, Settings {
  runtime: Runtime;
  /** Whether to load the peer afterwards, and compare the first results. */
  check: boolean;
}

/** Milliseconds from the import. */
export interface Start {
  loaded: number;
  firstResult: number;
}

export default async function measure(request: Request): Promise<Start> {
  const { name, url, runtime, peer, check } = request;
  const feeds = CATALOGUE[name].feeds();
  const bytes = await fetchBytes(url);
  await sleep(SETTLING_MS);

  const start = performance.now();
  const { run } = await LOADERS[runtime](bytes, request);
  const loaded = performance.now() - start;
  const outputs = await run(feeds);
  const firstResult = performance.now() - start;

  if (check) checkOutputs(name, outputs, await (await LOADERS[peer](bytes, request)).run(feeds));
  return { loaded, firstResult };
}
