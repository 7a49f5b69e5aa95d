import { cp, readFile, writeFile } from 'node:fs/promises';

import { evaluateInFirefox } from '../../scripts/browser/firefox.ts';
import { ISOLATION_HEADERS } from '../../scripts/browser/server.ts';
import { useProject } from './install.js';
import { headersFor, ISOLATIONS, useChromium, withServer } from './visit.js';

const PAGE = '/plain/index.html';

const project = useProject();
const { visit, expectToRun } = useChromium(project);
const onPage = (headers, action) =>
  withServer(project.folder, headers, ({ origin }) => action(origin + PAGE));

describe.each(ISOLATIONS)('with no bundler, %s', (_, isolated) => {
  const headers = headersFor(isolated);

  test.each(['page', 'worker'])('runs models in its %s', (place) =>
    onPage(headers, (url) => expectToRun(url, { isolated, place })),
  );

  // It can start no workers, so it has one thread either way.
  test('runs models in its service worker', () =>
    onPage(headers, (url) => expectToRun(url, { place: 'serviceWorker', worker: false })));

  test('runs the package from another origin', () =>
    withServer(project.folder, { 'Access-Control-Allow-Origin': '*' }, async (cdn) => {
      const html = await readFile(project.path(PAGE), 'utf8');
      await writeFile(project.path('cdn.html'), html.replace('./', `${cdn.origin}/plain/`));
      const binary = await withServer(
        project.folder,
        headersFor(isolated, cdn.origin, 'blob:'),
        ({ origin }) => expectToRun(`${origin}/cdn.html`, { isolated }),
      );
      expect(new URL(binary).origin).toBe(cdn.origin);
    }));

  test('takes its files from the folder that wasmUrl names', async () => {
    await cp(project.path('node_modules/lanewise/dist'), project.path('moved'), {
      recursive: true,
    });
    const init = { wasmUrl: '../moved/' };
    const binary = await onPage(headers, (url) => expectToRun(url, { isolated, init }));
    expect(new URL(binary).pathname).toBe(
      `/moved/lanewise-relaxed${isolated ? '-threads' : ''}.wasm`,
    );
  });

  // Firefox is told what to do by an inline script, which the policy would block.
  test('runs models in Firefox', async () => {
    const job = JSON.stringify(project.job('/public/'));
    const result = await withServer(project.folder, isolated ? ISOLATION_HEADERS : {}, (server) =>
      evaluateInFirefox(server, PAGE, `window.runIn.page(${job})`),
    );
    expect(project.check(result)).toEqual({ simd: 'relaxed', threads: isolated ? 2 : 1 });
  });
});

test('a policy that forbids WebAssembly gets an error that says so', async () => {
  const headers = { 'Content-Security-Policy': "script-src 'self'" };
  const outcome = onPage(headers, (url) => visit(url, project.job('/public/')));
  await expect(outcome).rejects.toThrow(/LanewiseError: could not load .*Content Security/s);
});

test.each([
  ['is missing', '/nowhere/', /could not load .*nowhere.*404.*init\(\{ wasmUrl \}\)/s],
  ['is a page', PAGE, /could not load .*index\.html.*init\(\{ wasmUrl \}\)/s],
])('a binary that %s gets an error that says what to do', async (_, wasmUrl, message) => {
  const job = project.job('/public/', { init: { wasmUrl } });
  await expect(onPage({}, (url) => visit(url, job))).rejects.toThrow(message);
});
