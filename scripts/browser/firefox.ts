// Playwright drives only its own build of Firefox. So the installed one is given a page on its
// command line, and a script in that page posts the result.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { ScriptError } from '../process.ts';
import { ensureBrowser } from './install.ts';
import type { FileServer } from './server.ts';

const PREFERENCES = {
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
    const report = (outcome) => fetch(location.href, { method: 'POST', body: JSON.stringify(outcome) });
    (async () => report({ value: await (${expression}) }))().catch((error) =>
      report({ error: error + '\\n' + error?.stack }),
    );`;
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
  const { url, posted } = server.withScript(page, reporting(expression));
  const firefox = spawn(program, ['--headless', '--no-remote', '--profile', profile, url], {
    stdio: 'ignore',
  });
  const ended = once(firefox, 'exit');
  try {
    const outcome = await Promise.race([posted, ended]);
    if (typeof outcome !== 'string') {
      throw new ScriptError('Firefox ended before its page gave a result.');
    }
    const { value, error } = JSON.parse(outcome) as { value?: unknown; error?: string };
    if (error !== undefined) throw new Error(`In Firefox: ${error}`);
    return value;
  } finally {
    firefox.kill('SIGKILL');
    await ended;
    await rm(profile, { recursive: true, maxRetries: 5 });
  }
}
