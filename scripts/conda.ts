import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { makeOnce } from './once.ts';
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

async function install(name: string, pins: Pins): Promise<string> {
  // Several checkouts may share one folder through a link.
  await mkdir(toolchainFolder, { recursive: true });
  const prefix = join(await realpath(toolchainFolder), name);
  // The stamp is written last, so an interrupted install starts over. It holds the prefix because
  // a conda environment stops working when it is moved.
  const stampFile = join(prefix, 'lanewise-pins.json');
  const stamp = JSON.stringify({ prefix, ...pins });
  if (existsSync(stampFile) && (await readFile(stampFile, 'utf8')) === stamp) return prefix;

  const client = findClient();
  announce(`Installing into .toolchain/${name}: ${[...pins.conda, ...(pins.pip ?? [])].join(' ')}`);
  await rm(prefix, { recursive: true, force: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await run(client, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...pins.conda]);
  if (pins.pip) {
    const pip = ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore'];
    await run(join(prefix, 'bin/python'), [...pip, ...pins.pip]);
  }
  await writeFile(stampFile, stamp);
  return prefix;
}

/** Makes `.toolchain/<name>` hold these pins, and returns that prefix. Callers share one install. */
export function ensureEnvironment(name: string, pins: Pins): Promise<string> {
  return makeOnce(join(toolchainFolder, name), () => install(name, pins));
}
