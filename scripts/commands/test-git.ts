import { runJest } from '../jest.ts';
import { ensureToolchain } from '../toolchain.ts';

/** Apart from the other tests, because npm clones the last commit and builds it from nothing. */
export default async function testGit(): Promise<void> {
  const config = {
    transform: {},
    extensionsToTreatAsEsm: ['.ts'],
    testTimeout: 120_000,
    roots: ['tests'],
    testRegex: 'package/from-git.js',
  };
  await runJest(['--config', JSON.stringify(config)], await ensureToolchain());
}
