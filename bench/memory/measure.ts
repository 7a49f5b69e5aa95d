// The browser side of the memory suite.
import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import type { ChosenModel } from '../harness/choice.ts';
import { checkOutputs, fetchBytes, LOADERS, type Settings } from '../harness/runtimes.ts';

/** ONNX Runtime plans its memory in the first run, and uses that plan from the second. */
const RUNS = 3;

export type Request = ChosenModel & Settings;

/** In bytes. */
export type Sizes = Record<'file' | 'loaded' | 'peak' | 'peerPeak', number>;

export default async function measure(request: Request): Promise<Sizes> {
  const feeds = CATALOGUE[request.name].feeds();
  const bytes = await fetchBytes(request.url);
  const ours = await LOADERS.Lanewise(bytes, request);
  const loaded = ours.heapBytes();
  const peer = await LOADERS[request.peer](bytes, request);
  for (let run = 0; run < RUNS; run++) {
    checkOutputs(request.name, await ours.run(feeds), await peer.run(feeds));
  }
  return { file: bytes.length, loaded, peak: ours.heapBytes(), peerPeak: peer.heapBytes() };
}
