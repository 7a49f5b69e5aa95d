import { existsSync } from 'node:fs';

import { type Browser, chromium } from 'playwright-core';

import { announce, findProgram, run, ScriptError } from '../process.ts';

const PROGRAM_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

async function installWithApt(): Promise<void> {
  announce('Installing Chromium with apt');
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await run('apt-get', ['update', '-qq'], { env });
  await run('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium'], { env });
}

/** Finds Chromium, or installs it when that needs no password, and returns its path. */
export async function ensureChromium(): Promise<string> {
  const chosen = process.env.LANEWISE_CHROMIUM;
  if (chosen) {
    if (existsSync(chosen)) return chosen;
    throw new ScriptError(`LANEWISE_CHROMIUM is ${chosen}, but there is no such file.`);
  }
  const canInstall = process.getuid?.() === 0 && findProgram(['apt-get']) !== undefined;
  if (canInstall && findProgram(PROGRAM_NAMES) === undefined) await installWithApt();
  const found = findProgram(PROGRAM_NAMES);
  if (found === undefined) {
    throw new ScriptError(
      'Chromium is not on PATH. Install it (on Debian: sudo apt-get install chromium), ' +
        'or set LANEWISE_CHROMIUM to the path of Chromium or Chrome.',
    );
  }
  return found;
}

export async function launchChromium(): Promise<Browser> {
  // Playwright already turns off updates, sync and other background traffic.
  const args = ['--disable-gpu', '--disable-quic'];
  return chromium.launch({ executablePath: await ensureChromium(), args });
}
