// Playwright drives only its own build of Firefox. So the installed one is given a page on its
// command line, and a script in that page prints the result.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import { ScriptError } from '../process.ts';
import { ensureBrowser } from './install.ts';
import type { FileServer } from './server.ts';

const RESULT_MARK = 'lanewise-result ';

const PREFERENCES = {
  'browser.dom.window.dump.enabled': true,
  'dom.max_script_run_time': 0,
  // Pages come from a numeric address, so this stops only Firefox's background traffic.
  'network.dns.disabled': true,
  'browser.aboutwelcome.enabled': false,
  'browser.preonboarding.enabled': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'datareporting.policy.dataSubmissionEnabled': false,
};

export function ensureFirefox(): Promise<string> {
  return ensureBrowser({
    name: 'Firefox',
    setting: 'LANEWISE_FIREFOX',
    programs: ['firefox-esr', 'firefox'],
  });
}

function reporting(expression: string): string {
  return `
    const report = (outcome) => dump('\\n${RESULT_MARK}' + JSON.stringify(outcome) + '\\n');
    (async () => report({ value: await (${expression}) }))().catch((error) =>
      report({ error: error + '\\n' + error?.stack }),
    );`;
}

async function readResult(output: NodeJS.ReadableStream): Promise<unknown> {
  for await (const line of createInterface(output)) {
    if (!line.startsWith(RESULT_MARK)) continue;
    const { value, error } = JSON.parse(line.slice(RESULT_MARK.length)) as {
      value?: unknown;
      error?: string;
    };
    if (error !== undefined) throw new Error(`In Firefox: ${error}`);
    return value;
  }
  throw new ScriptError('Firefox ended before its page gave a result.');
}

/**
 * Opens a page of the server in a new headless Firefox, and gives the awaited value of an
 * expression there. The value must survive JSON.
 */
export async function evaluateInFirefox(
  server: FileServer,
  page: string,
  expression: string,
): Promise<unknown> {
  const program = await ensureFirefox();
  const profile = await mkdtemp(join(tmpdir(), 'lanewise-firefox-'));
  const settings = Object.entries(PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  await writeFile(join(profile, 'user.js'), settings);
  const url = server.withScript(page, reporting(expression));
  const firefox = spawn(program, ['--headless', '--no-remote', '--profile', profile, url], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(firefox, 'exit');
  try {
    return await readResult(firefox.stdout);
  } finally {
    firefox.kill('SIGKILL');
    await ended;
    await rm(profile, { recursive: true, maxRetries: 5 });
  }
}
