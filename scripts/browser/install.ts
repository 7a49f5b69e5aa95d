import { existsSync } from 'node:fs';

import { announce, findProgram, run, ScriptError } from '../process.ts';

export interface BrowserProgram {
  name: string;
  /** The environment variable that may hold its path. */
  setting: string;
  /** What it may be called on the path. The first is also its Debian package. */
  programs: readonly [string, ...string[]];
}

/** apt refuses to run beside itself. */
let lastInstall = Promise.resolve();

async function installWithApt(debianPackage: string): Promise<void> {
  announce(`Installing ${debianPackage} with apt`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await run('apt-get', ['update', '-qq'], { env });
  await run('apt-get', ['install', '-qq', '--no-install-recommends', debianPackage], { env });
}

/** Finds a browser, or installs it when that needs no password, and returns its path. */
export async function ensureBrowser({ name, setting, programs }: BrowserProgram): Promise<string> {
  const chosen = process.env[setting];
  if (chosen) {
    if (existsSync(chosen)) return chosen;
    throw new ScriptError(`${setting} is ${chosen}, but there is no such file.`);
  }
  const canInstall = process.getuid?.() === 0 && findProgram(['apt-get']) !== undefined;
  if (canInstall && findProgram(programs) === undefined) {
    await (lastInstall = lastInstall.then(() => installWithApt(programs[0])));
  }
  const found = findProgram(programs);
  if (found === undefined) {
    throw new ScriptError(
      `${name} is not on PATH. Install it (on Debian: sudo apt-get install ${programs[0]}), ` +
        `or set ${setting} to its path.`,
    );
  }
  return found;
}
