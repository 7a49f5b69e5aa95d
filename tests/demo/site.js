// The static build of the demo, in a subfolder of a plain server, and Chromium to visit it.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { serveSite, writeDemoSite } from '../../scripts/demo-site.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { startChromium } from '../support/chromium.js';

const HUB_FILE = /^https:\/\/huggingface\.co\/(.+)\/resolve\/(.+)$/;
const PATIENCE_MS = 100_000;

function answerFromCache(route) {
  const [, repository, file] = HUB_FILE.exec(route.request().url());
  const headers = { 'Access-Control-Allow-Origin': '*' };
  return route.fulfill({ path: fromRoot('.cache/hub', repository, file), headers });
}

/** Starts all that for one test file. `prepare(folder)` may give more flags for Chromium. */
export function useSite(prepare = () => []) {
  let folder, server, browser, errors;

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'lanewise-demo-'));
    await writeDemoSite(join(folder, 'some/path'));
    server = await serveSite(folder, 0);
    browser = await startChromium(await prepare(folder));
  });
  beforeEach(() => {
    errors = [];
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(errors).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await server?.close();
    await rm(folder, { recursive: true });
  });

  /** A fresh visitor's page, with the URLs that it `requested`. `before(page)` may set up routes. */
  return async function visit(part, { before, ...options } = {}) {
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    const requested = [];
    page.on('request', (request) => requested.push(request.url()));
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('dialog', (dialog) => (errors.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
    await page.route(HUB_FILE, answerFromCache);
    await before?.(page);
    await page.goto(`${server.origin}/some/path/#/${part}`);
    return Object.assign(page, { requested });
  };
}

/** Waits for the text of an element to match. A failure that the page shows ends the wait. */
export async function textOf(page, selector, hasText = /\d/) {
  const [wanted, failure] = [page.locator(selector, { hasText }), page.getByRole('alert')];
  await wanted.or(failure).first().waitFor();
  expect(await failure.allTextContents()).toEqual([]);
  return wanted.first().textContent();
}

export const failureOn = (page) => page.getByRole('alert').locator('p').textContent();

/** Drags files, given as bytes by name, onto the page. */
export async function drop(page, files) {
  const encoded = Object.entries(files).map(([name, bytes]) => [
    name,
    Buffer.from(bytes).toString('base64'),
  ]);
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new globalThis.DataTransfer();
    for (const [name, text] of entries) {
      transfer.items.add(
        new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name),
      );
    }
    return transfer;
  }, encoded);
  await page.dispatchEvent('main', 'drop', { dataTransfer });
}

/** The `[name, value]` of each bar of a chart, or of each row of a table. */
export const rowsOf = (page, id) =>
  page.$$eval(`#${id} :is(li, tr)`, (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent)),
  );
