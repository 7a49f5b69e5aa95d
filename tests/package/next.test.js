import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { ensureHostTools } from '../../scripts/hosts.ts';
import { useProject } from './install.js';
import { withProgram } from './serving-program.js';
import { headersFor, ISOLATIONS, useChromium } from './visit.js';

const NEXT = 'node_modules/next/dist/bin/next';

const project = useProject();
const { expectToRun } = useChromium(project);
const onServer = (action) =>
  withProgram(project, ['node', NEXT, 'start', '--hostname=127.0.0.1', '--port=0'], action);

/** One build serves both kinds of page: isolated under the name localhost. Next.js itself needs inline scripts. */
const HEADERS = ISOLATIONS.map(([, isolated]) => ({
  source: '/:path*',
  [isolated ? 'has' : 'missing']: [{ type: 'host', value: 'localhost' }],
  headers: Object.entries(headersFor(isolated, "'unsafe-inline'")).map(([key, value]) => ({
    key,
    value,
  })),
}));

beforeAll(async () => {
  // Next.js builds only with a copy of itself inside the project.
  const tools = join(await ensureHostTools(), 'node_modules');
  await cp(tools, project.path('node_modules'), { recursive: true, verbatimSymlinks: true });
  const config = `export default { headers: () => ${JSON.stringify(HEADERS)} };`;
  await writeFile(project.path('next.config.js'), config);
  await writeFile(project.path('job.json'), project.job('public/'));
});

describe.each(['turbopack', 'webpack'])('Next.js with %s', (bundler) => {
  beforeAll(() => project.run('node', NEXT, 'build', `--${bundler}`), 600_000);

  test.each(ISOLATIONS)('runs models in a client component of %s', (_, isolated) =>
    onServer((origin) => {
      const url = isolated ? origin.replace('127.0.0.1', 'localhost') : origin;
      return expectToRun(url, { isolated, models: '/' });
    }),
  );

  test('runs models in a route handler and in a server component', () =>
    onServer(async (origin) => {
      const route = await fetch(`${origin}/route`, {
        method: 'POST',
        body: project.job('public/'),
      });
      expect(project.check(await route.text())).toEqual({ simd: 'relaxed', threads: 2 });

      const html = await (await fetch(`${origin}/server`)).text();
      const result = /<output>(.*)<\/output>/.exec(html)[1].replaceAll('&quot;', '"');
      expect(project.check(result)).toEqual({ simd: 'relaxed', threads: 2 });
    }));
});
