import { ensureChromium } from '../browser/chromium.ts';
import { build } from '../build.ts';
import { runJest } from '../jest.ts';
import { ensureModels } from '../models/files.ts';
import { LARGE_MODELS } from '../models/large-catalogue.ts';
import { finishAll } from '../process.ts';
import { ensureToolchain } from '../toolchain.ts';

export default async function testLarge(jestArgs: string[]): Promise<void> {
  const env = await ensureToolchain();
  await finishAll([build(), ensureModels(LARGE_MODELS), ensureChromium()]);
  await runJest(['--config', 'tests/large/jest.config.js', ...jestArgs], env);
}
