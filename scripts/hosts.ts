// The programs that users run the package with, for the tests of the tarball.
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { ensureEnvironment, toolchainFolder } from './conda.ts';
import { installUnlessStamped } from './once.ts';
import { fromRoot } from './paths.ts';
import { announce, run } from './process.ts';

// An environment each, because they need different releases of ICU. This Node is our oldest.
const RUNTIME_PINS = { node: 'nodejs=20.20.2', deno: 'deno=2.8.0' };

/** Installs Node 20 and Deno, and returns their paths by the name of the program. */
export async function ensureRuntimes(): Promise<Record<string, string>> {
  const paths: Record<string, string> = {};
  for (const [name, pin] of Object.entries(RUNTIME_PINS)) {
    paths[name] = join(await ensureEnvironment(`host-${name}`, { conda: [pin] }), 'bin', name);
  }
  return paths;
}

/** Installs Vite, webpack, Next.js, Vitest and Bun, and returns the folder of their package. */
export async function ensureHostTools(): Promise<string> {
  const source = fromRoot('tests/package/tools');
  const folder = join(toolchainFolder, 'host-tools');
  const lock = await readFile(join(source, 'package-lock.json'), 'utf8');
  await installUnlessStamped(join(folder, 'installed-lock.json'), lock, async () => {
    announce('Installing into .toolchain/host-tools');
    await cp(source, folder, { recursive: true });
    await run('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-audit'], { cwd: folder });
    // Its script puts the program for this platform in place.
    await run('npm', ['rebuild', 'bun'], { cwd: folder });
  });
  return folder;
}
