import { availableParallelism, cpus } from 'node:os';
import { relative } from 'node:path';

import * as esbuild from 'esbuild';

import { launchChromium } from '../../scripts/browser/chromium.ts';
import { ensureFirefox, evaluateInFirefox } from '../../scripts/browser/firefox.ts';
import { type FileServer, serveFolder } from '../../scripts/browser/server.ts';
import { fromRoot, root } from '../../scripts/paths.ts';
import { run } from '../../scripts/process.ts';
import type { Options } from './suite.ts';

const PAGE = '/bench/harness/page.html';

/**
 * A suite's browser side: the default export of a module. Both types must survive JSON. Each call
 * gets a process and a cache of its own, so no memory or compiled code carries over to the next.
 */
export type Measure<Request, Result> = (request: Request) => Promise<Result>;

interface Driver {
  version: string;
  evaluate: (expression: string) => Promise<unknown>;
  close?: () => Promise<void>;
}

const DRIVERS: Record<Options['browser'], (server: FileServer) => Promise<Driver>> = {
  async chromium({ origin }) {
    const chromium = await launchChromium();
    const evaluate = async (expression: string) => {
      const page = await chromium.newPage();
      try {
        await page.goto(origin + PAGE);
        return await page.evaluate(expression);
      } finally {
        await page.close();
      }
    };
    return { version: `Chromium ${chromium.version()}`, evaluate, close: () => chromium.close() };
  },
  async firefox(server) {
    const version = await run(await ensureFirefox(), ['--version'], { output: 'capture' });
    const evaluate = (expression: string) => evaluateInFirefox(server, PAGE, expression);
    return { version: version.trim(), evaluate };
  },
};

/** Where a page finds a file of the project. */
export function urlOf(path: string): string {
  return `/${relative(root, path)}`;
}

export function describeProcessor(): string {
  return `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown CPU'}`;
}

/** Lends `use` the browser side of a suite, and adds the machine to the figures that it gives. */
export async function withBrowser<Request, Result, Figures extends object = object>(
  suite: string,
  { browser, threads, simd, print, isolated = true }: Options & { isolated?: boolean },
  use: (measure: Measure<Request, Result>) => Promise<Figures>,
): Promise<Figures & { machine: string }> {
  const bundle = fromRoot('build/bench', suite, 'measure.js');
  await esbuild.build({
    entryPoints: [fromRoot('bench', suite, 'measure.ts')],
    outfile: bundle,
    bundle: true,
    format: 'esm',
    // The runtimes stay as they are published, and page.html maps them to where they are.
    external: ['lanewise', 'onnxruntime-web/wasm', '@litertjs/core'],
  });
  const server = await serveFolder(root, { isolated });
  let driver: Driver | undefined;
  try {
    const { version, evaluate } = (driver = await DRIVERS[browser](server));
    const machine = `${version}, ${describeProcessor()}`;
    const setting = [threads > 1 ? `${threads} threads` : 'one thread', simd && `${simd} SIMD`];
    print(`${[machine, ...setting].filter(Boolean).join(', ')}\n`);
    const module = `import(${JSON.stringify(urlOf(bundle))})`;
    const measure = (request: Request) =>
      evaluate(`${module}.then((m) => m.default(${JSON.stringify(request)}))`) as Promise<Result>;
    return { machine, ...(await use(measure)) };
  } finally {
    await driver?.close?.();
    await server.close();
  }
}
