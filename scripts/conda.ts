import { mkdir, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';

import { installUnlessStamped, makeOnce } from './once.ts';
import { fromRoot } from './paths.ts';
import { announce, findProgram, run, ScriptError } from './process.ts';

export const toolchainFolder = fromRoot('.toolchain');

export interface Pins {
  /** conda-forge packages, as `name=version`. */
  conda: readonly string[];
  /** PyPI packages, as `name==version`. */
  pip?: readonly string[];
}

function findClient(): string {
  // Shell integration makes these clients functions, and leaves their paths in the environment.
  const client =
    findProgram(['micromamba', 'mamba', 'conda']) ?? process.env.MAMBA_EXE ?? process.env.CONDA_EXE;
  if (client === undefined) {
    throw new ScriptError(
      'The toolchain comes from conda-forge, but no conda client is on PATH. ' +
        'Install micromamba, mamba or conda, and run this again.',
    );
  }
  return client;
}

async function create(prefix: string, { conda, pip = [] }: Pins): Promise<void> {
  const client = findClient();
  announce(`Installing into .toolchain/${basename(prefix)}: ${[...conda, ...pip].join(' ')}`);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await run(client, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...conda]);
  if (pip.length === 0) return;
  const install = ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore'];
  await run(join(prefix, 'bin/python'), [...install, ...pip]);
}

/** Makes `.toolchain/<name>` hold these pins, and returns that prefix. Callers share one install. */
export function ensureEnvironment(name: string, pins: Pins): Promise<string> {
  return makeOnce(join(toolchainFolder, name), async () => {
    // Several checkouts may share one folder through a link.
    await mkdir(toolchainFolder, { recursive: true });
    const prefix = join(await realpath(toolchainFolder), name);
    // The stamp holds the prefix because a conda environment stops working when it is moved.
    const stamp = JSON.stringify({ prefix, ...pins });
    await installUnlessStamped(join(prefix, 'lanewise-pins.json'), stamp, () =>
      create(prefix, pins),
    );
    return prefix;
  });
}
