import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import * as esbuild from 'esbuild';

import { ensureHostTools } from '../../scripts/hosts.ts';
import { useProject } from './install.js';
import { withProgram } from './serving-program.js';
import { headersFor, ISOLATIONS, useChromium, withServer } from './visit.js';

/** The only configuration that any of these projects has for Lanewise. */
const ALIAS = { 'onnxruntime-web': 'lanewise/onnxruntime' };

const APPS = [
  { app: 'bundled', alias: {}, places: ['page', 'worker'] },
  { app: 'aliased', alias: ALIAS, places: ['page'] },
];

const project = useProject();
const { expectToRun } = useChromium(project);
let tools;

beforeAll(async () => {
  tools = join(await ensureHostTools(), 'node_modules');
  await cp(project.path('library'), project.path('node_modules/library'), { recursive: true });
});

describe.each(APPS)('the $app app', ({ app, alias, places }) => {
  const page = `/${app}/index.html`;

  async function expectToRunEverywhere(origin, options) {
    for (const place of places) await expectToRun(origin + page, { ...options, place });
  }

  async function expectBuildToRun(folder) {
    await cp(project.path('public'), project.path(folder, 'public'), { recursive: true });
    for (const [, isolated] of ISOLATIONS) {
      await withServer(project.path(folder), headersFor(isolated), ({ origin }) =>
        expectToRunEverywhere(origin, { isolated }),
      );
    }
  }

  /** Gives the command that runs this package of the tools. */
  async function viteWith(settings, name = 'vite') {
    const config = JSON.stringify({ resolve: { alias }, ...settings });
    await writeFile(project.path('vite.config.js'), `export default ${config};`);
    return ['node', join(tools, name, 'bin/vite.js')];
  }

  test.each([
    ['vite', false],
    ['vite', true],
    ['vite-7', true],
  ])('runs on the development server of %s (isolated: %s)', async (name, isolated) => {
    const settings = {
      optimizeDeps: { entries: `.${page}` },
      server: { headers: headersFor(isolated) },
    };
    const vite = await viteWith(settings, name);
    await withProgram(project, [...vite, '--force', '--host=127.0.0.1', '--port=0'], (origin) =>
      expectToRunEverywhere(origin, { isolated, models: '/' }),
    );
  });

  test('runs once Vite has built it', async () => {
    await project.run(
      ...(await viteWith({ input: `.${page}`, build: { outDir: `vite-${app}` } })),
      'build',
    );
    await expectBuildToRun(`vite-${app}`);
  });

  test('runs once webpack has built it', async () => {
    const output = { path: project.path(`webpack-${app}`, app), filename: 'page.js' };
    const config = { entry: `./${app}/page.js`, output, resolve: { alias }, performance: false };
    const args = ['webpack.cjs', join(tools, 'webpack'), JSON.stringify(config)];
    expect(await project.run('node', ...args)).toBe('webpack compiled successfully');
    await cp(project.path(page), project.path(`webpack-${app}`, page));
    await expectBuildToRun(`webpack-${app}`);
  });
});

describe('esbuild, which copies no files,', () => {
  const bundle = (entry, outfile, options) =>
    esbuild.build({
      absWorkingDir: project.folder,
      entryPoints: [entry],
      outfile,
      bundle: true,
      logLevel: 'error',
      ...options,
    });

  test.each(['esm', 'iife'])('makes a page in %s that finds them beside it', async (format) => {
    await bundle('bundled/page.js', `${format}/page.js`, { format });
    await cp(project.path('bundled/index.html'), project.path(format, 'index.html'));
    await cp(project.path('node_modules/lanewise/dist'), project.path(format), { recursive: true });
    await withServer(project.folder, headersFor(true), ({ origin }) =>
      expectToRun(`${origin}/${format}/index.html`, { isolated: true }),
    );
  });

  test('makes a server that finds them in the installed package', async () => {
    await bundle('main.js', 'server/main.js', { format: 'esm', platform: 'node' });
    expect(await project.runJob(['node', 'server/main.js'])).toEqual({
      simd: 'relaxed',
      threads: 2,
    });
  });
});
