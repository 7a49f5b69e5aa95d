import { buildForTests } from '../build-for-tests.ts';
import { runJest } from '../jest.ts';
import { finishAll, ScriptError } from '../process.ts';
import { ensurePython } from '../python.ts';
import { ensureToolchain } from '../toolchain.ts';

const USAGE = `Usage: npm run test:long -- graphs [COUNT] [FIRST_SEED]
       npm run test:long -- operators`;

export default async function testLong([what = '', ...numbers]: string[]): Promise<void> {
  if (!['graphs', 'operators'].includes(what) || !numbers.every((text) => /^\d+$/.test(text))) {
    throw new ScriptError(USAGE);
  }
  const env = await ensureToolchain();
  await finishAll([buildForTests(), ensurePython()]);
  if (what === 'operators') return runJest(['--config', 'tests/hostile/jest.config.js'], env);

  const [count = '10000', seed = '0'] = numbers;
  // Each seed gives a graph in each format.
  const settings = {
    LANEWISE_SEEDS: String(Math.ceil(Number(count) / 2)),
    LANEWISE_FIRST_SEED: seed,
  };
  await runJest(['tests/differential'], { ...env, ...settings });
}
