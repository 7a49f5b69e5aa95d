import { join } from 'node:path';

import { ensureEnvironment } from '../scripts/conda.ts';
import { fromRoot } from '../scripts/paths.ts';
import { announce, run } from '../scripts/process.ts';
import { ensureToolchain } from '../scripts/toolchain.ts';

// The version of LLVM that Emscripten compiles the core with.
const NATIVE_PINS = [
  ...['clangxx', 'compiler-rt', 'libcxx-devel', 'lld', 'llvm-tools'].map(
    (name) => `${name}=21.1.8`,
  ),
  'simde=0.8.2',
];

export const NATIVE_FOLDER = fromRoot('build/fuzz/native');

/** Builds the fuzz targets, and returns the environment to run them and LLVM's tools in. */
export async function buildNative(): Promise<NodeJS.ProcessEnv> {
  const core = await ensureToolchain();
  const prefix = await ensureEnvironment('native', { conda: NATIVE_PINS });
  const env = { ...core, PATH: `${join(prefix, 'bin')}:${core.PATH}`, CXX: 'clang++' };
  announce('Building the fuzz targets');
  const toolchain = `-DLANEWISE_TOOLCHAIN=${core.LANEWISE_TOOLCHAIN}`;
  await run('cmake', ['-S', 'fuzz', '-B', NATIVE_FOLDER, '-G', 'Ninja', toolchain], { env });
  await run('cmake', ['--build', NATIVE_FOLDER], { env });
  return env;
}
