import { ensureChromium } from '../browser/chromium.ts';
import { ensureFirefox } from '../browser/firefox.ts';
import { buildForTests } from '../build-for-tests.ts';
import { ensureHostTools, ensureRuntimes } from '../hosts.ts';
import { runJest } from '../jest.ts';
import { MINILM_REPOSITORY, MINILM_SETTINGS, TESTED_MODELS } from '../models/catalogue.ts';
import { ensureModels } from '../models/files.ts';
import { ensureHubFiles } from '../models/hub.ts';
import { announce, finishAll, run } from '../process.ts';
import { ensurePython } from '../python.ts';
import { ensureToolchain } from '../toolchain.ts';

export default async function test(jestArgs: string[]): Promise<void> {
  // The compiler is installed first, so that everything else downloads while it works.
  const env = await ensureToolchain();
  await finishAll([
    buildForTests(),
    ensurePython(),
    ensureModels([...TESTED_MODELS, 'minilm-int8']),
    ensureHubFiles(MINILM_REPOSITORY, MINILM_SETTINGS),
    ensureChromium(),
    ensureFirefox(),
    ensureRuntimes(),
    ensureHostTools(),
  ]);

  for (const simd of ['relaxed', 'fixed', 'hostile']) {
    announce(`Kernel tests, ${simd} SIMD`);
    await run('node', [`build/wasm/kernel-tests-${simd}.cjs`], { env, output: 'stdout' });
  }

  await runJest(jestArgs, env);
}
