import { build } from '../build.ts';
import { MINILM_REPOSITORY } from '../models/catalogue.ts';
import { ensureModel } from '../models/files.ts';
import { ensureHubFile } from '../models/hub.ts';
import { finishAll, run } from '../process.ts';
import { ensureToolchain } from '../toolchain.ts';

/** Runs the demo, on the toolchain's Node because that one has relaxed SIMD. */
export default async function start(query: string[]): Promise<void> {
  const files = [ensureModel('minilm'), ensureHubFile(MINILM_REPOSITORY, 'tokenizer.json')];
  await finishAll([build(), ...files]);
  const args = ['demo/search.ts', ...(await Promise.all(files)), ...query];
  await run('node', args, { env: await ensureToolchain(), output: 'stdout' });
}
