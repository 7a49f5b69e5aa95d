import { ensureChromium } from '../browser/chromium.ts';
import { build } from '../build.ts';
import { runJest } from '../jest.ts';
import { MINILM_REPOSITORY, TESTED_MODELS } from '../models/catalogue.ts';
import { ensureModels } from '../models/files.ts';
import { ensureHubFile } from '../models/hub.ts';
import { announce, finishAll, run } from '../process.ts';
import { ensurePython } from '../python.ts';
import { ensureToolchain } from '../toolchain.ts';

export default async function test(jestArgs: string[]): Promise<void> {
  // The compiler is installed first, so that everything else downloads while it works.
  const env = await ensureToolchain();
  await finishAll([
    build(['kernel-tests']),
    ensurePython(),
    ensureModels([...TESTED_MODELS, 'minilm-int8']),
    ensureHubFile(MINILM_REPOSITORY, 'tokenizer.json'),
    ensureChromium(),
  ]);

  for (const simd of ['relaxed', 'fixed']) {
    announce(`Kernel tests, ${simd} SIMD`);
    await run('node', [`build/wasm/kernel-tests-${simd}.cjs`], { env, output: 'stdout' });
  }

  await runJest(jestArgs, env);
}
