import { announce, run } from './process.ts';
import type { ToolchainEnv } from './toolchain.ts';

export async function runJest(args: readonly string[], env: ToolchainEnv): Promise<void> {
  announce('Jest');
  const node = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
  await run('node', [...node, 'node_modules/jest/bin/jest.js', ...args], { env, output: 'stdout' });
}
