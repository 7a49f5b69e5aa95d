import { relative } from 'node:path';

import * as esbuild from 'esbuild';

import { launchChromium } from '../../scripts/browser/chromium.ts';
import { serveFolder } from '../../scripts/browser/server.ts';
import { fromRoot, root } from '../../scripts/paths.ts';

/** A suite's browser side: the default export of a module. Both types must survive JSON. */
type Measure<Request, Result> = (request: Request) => Promise<Result>;

export interface Browser<Request, Result> {
  version: string;
  /** Measures in a page of its own, so that one row's memory and compiled code spare the next. */
  measure: Measure<Request, Result>;
  close: () => Promise<void>;
}

/** Where a page finds a file of the project. */
export function urlOf(path: string): string {
  return `/${relative(root, path)}`;
}

/** Opens headless Chromium on the browser side of a suite, given by its path in the project. */
export async function openBrowser<Request, Result>(
  entry: string,
  { isolated = true } = {},
): Promise<Browser<Request, Result>> {
  const bundle = fromRoot('build', entry.replace(/\.ts$/, '.js'));
  await esbuild.build({
    entryPoints: [fromRoot(entry)],
    outfile: bundle,
    bundle: true,
    format: 'esm',
    // These find their wasm files beside themselves, so page.html maps them to where they are.
    external: ['lanewise', 'onnxruntime-web/wasm'],
  });
  const chromium = await launchChromium();
  const server = await serveFolder(root, { isolated });

  async function measure(request: Request): Promise<Result> {
    const page = await chromium.newPage();
    try {
      await page.goto(`${server.origin}/bench/harness/page.html`);
      const module = `import(${JSON.stringify(urlOf(bundle))})`;
      return await page.evaluate(`${module}.then((m) => m.default(${JSON.stringify(request)}))`);
    } finally {
      await page.close();
    }
  }

  async function close(): Promise<void> {
    await chromium.close();
    await server.close();
  }

  return { version: chromium.version(), measure, close };
}
