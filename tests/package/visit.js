// Runs a project's job on a page in Chromium.
import { ISOLATION_HEADERS, serveFolder } from '../../scripts/browser/server.ts';
import { startChromium } from '../support/chromium.js';

export const ISOLATIONS = [
  ['an ordinary page', false],
  ['an isolated page', true],
];

/** The policy that Lanewise is documented to run under, with any further sources of scripts. */
export const headersFor = (isolated, ...sources) => ({
  'Content-Security-Policy': ["script-src 'self' 'wasm-unsafe-eval'", ...sources].join(' '),
  ...(isolated && ISOLATION_HEADERS),
});

export async function withServer(folder, headers, action) {
  const server = await serveFolder(folder, { headers });
  try {
    return await action(server);
  } finally {
    await server.close();
  }
}

export function useChromium(project) {
  let browser;
  beforeAll(async () => (browser = await startChromium()));
  afterAll(() => browser?.close());

  /** Gives the job's result, the binaries that were fetched, and what the browser complained of. */
  async function visit(url, job, place = 'page') {
    const context = await browser.newContext();
    // Jest's own limit guards against a hang.
    context.setDefaultTimeout(0);
    const binaries = new Set();
    const problems = [];
    context.on('request', (request) => {
      if (request.url().includes('.wasm')) binaries.add(request.url());
    });
    context.on('weberror', (error) => problems.push(error.error().message));
    context.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) problems.push(message.text());
    });
    try {
      const page = await context.newPage();
      await page.goto(url);
      await page.waitForFunction(() => globalThis.runIn, null, { polling: 50 });
      const result = await page.evaluate(
        ([place, job]) => globalThis.runIn[place](job),
        [place, job],
      );
      return { result, binaries: [...binaries], problems };
    } finally {
      await context.close();
    }
  }

  /** Expects right values from the one binary that suits the page, and returns that one's URL. */
  async function expectToRun(url, { isolated, place, models = '/public/', ...options }) {
    const { result, binaries, problems } = await visit(url, project.job(models, options), place);
    expect(problems).toEqual([]);
    expect(project.check(result, options)).toEqual({ simd: 'relaxed', threads: isolated ? 2 : 1 });
    expect(binaries).toHaveLength(1);
    return binaries[0];
  }

  return { visit, expectToRun };
}
