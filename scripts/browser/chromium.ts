import { type Browser, chromium } from 'playwright-core';

import { ensureBrowser } from './install.ts';

export function ensureChromium(): Promise<string> {
  return ensureBrowser({
    name: 'Chromium or Chrome',
    setting: 'LANEWISE_CHROMIUM',
    programs: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
  });
}

export async function launchChromium(flags: readonly string[] = []): Promise<Browser> {
  // Playwright already turns off updates, sync and other background traffic.
  const args = ['--disable-gpu', '--disable-quic', ...flags];
  return chromium.launch({ executablePath: await ensureChromium(), args });
}
