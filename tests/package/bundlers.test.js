import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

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

  async function viteWith(settings) {
    const config = JSON.stringify({ resolve: { alias }, input: `.${page}`, ...settings });
    await writeFile(project.path('vite.config.js'), `export default ${config};`);
    return join(tools, '.bin/vite');
  }

  test.each(ISOLATIONS)("runs on Vite's development server, as %s", async (_, isolated) => {
    const vite = await viteWith({ server: { headers: headersFor(isolated) } });
    await withProgram(project, [vite, '--host=127.0.0.1', '--port=0'], (origin) =>
      expectToRunEverywhere(origin, { isolated, models: '/' }),
    );
  });

  test('runs once Vite has built it', async () => {
    await project.run(await viteWith({ build: { outDir: `vite-${app}` } }), 'build');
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
