// Runs an application written for onnxruntime-web in Chromium, as it is and with the alias.
import { mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import * as esbuild from 'esbuild';

import { serveFolder } from '../../scripts/browser/server.ts';
import { ensureHubFiles } from '../../scripts/models/hub.ts';
import { fromRoot, root } from '../../scripts/paths.ts';
import { startChromium } from '../support/chromium.js';

const RUNTIMES = {
  ours: { alias: { 'onnxruntime-web': 'lanewise/onnxruntime' }, binaries: 'dist' },
  theirs: { alias: {}, binaries: 'node_modules/onnxruntime-web/dist' },
};

/** Files of a repository on the hub, by the paths at which an application finds `model`. */
export async function hubFiles(model, repository, files) {
  const paths = Object.entries(await ensureHubFiles(repository, files));
  return Object.fromEntries(paths.map(([file, path]) => [`models/${model}/${file}`, path]));
}

/** Only one runtime's binaries are on a site, so a page cannot quietly use the other. */
async function writeSite(folder, { alias, binaries }, { app, files = {} }) {
  const entryPoints = { app: `tests/package/apps/${app}.js` };
  const settings = { bundle: true, format: 'esm', logLevel: 'error' };
  await esbuild.build({ ...settings, absWorkingDir: root, entryPoints, outdir: folder, alias });
  await writeFile(join(folder, 'index.html'), '<!doctype html><link rel="icon" href="data:," />');
  const served = (await readdir(fromRoot(binaries)))
    .filter((name) => /\.(wasm|mjs)$/.test(name))
    .map((name) => [name, fromRoot(binaries, name)]);
  for (const [name, target] of [...served, ...Object.entries(files)]) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await symlink(target, join(folder, name));
  }
}

async function runOn(browser, runtime, job) {
  const folder = await mkdtemp(join(tmpdir(), 'lanewise-app-'));
  const server = await serveFolder(folder);
  const page = await browser.newPage();
  try {
    await writeSite(folder, runtime, job);
    await page.goto(`${server.origin}/index.html`);
    const { call, args = [] } = job;
    return await page.evaluate(
      `import('/app.js').then((app) => app.${call}(...${JSON.stringify(args)}))`,
    );
  } finally {
    await page.close();
    await server.close();
    await rm(folder, { recursive: true });
  }
}

/** What the function `call` of `app` returns for `args` on each runtime, with `files` served. */
export async function runApp(job) {
  const browser = await startChromium();
  try {
    const theirs = await runOn(browser, RUNTIMES.theirs, job);
    return { theirs, ours: await runOn(browser, RUNTIMES.ours, job) };
  } finally {
    await browser.close();
  }
}
