import { cp } from 'node:fs/promises';

import * as esbuild from 'esbuild';

import { build } from './build.ts';
import { fromRoot, root } from './paths.ts';

const LINKED = fromRoot('build/wasm/tests/hostile/hostile');

const useHostileGlue: esbuild.Plugin = {
  name: 'use-hostile-glue',
  setup(bundle) {
    bundle.onResolve({ filter: /\/generated\/core\.cjs$/ }, () => ({
      path: fromRoot('build/hostile/core.cjs'),
    }));
  },
};

/**
 * Builds all that tests run. That includes `build/hostile/`: the package around the binary of
 * `tests/hostile`, which also exports its `core`.
 */
export async function buildForTests(): Promise<void> {
  await build(['kernel-tests', 'hostile']);
  await cp(`${LINKED}/core.js`, fromRoot('build/hostile/core.cjs'));
  await cp(`${LINKED}/core.wasm`, fromRoot('build/hostile/lanewise-fixed.wasm'));
  await esbuild.build({
    stdin: {
      contents: `export * from './web/index.ts'; export { core } from './web/boundary.ts';`,
      resolveDir: root,
    },
    outfile: fromRoot('build/hostile/index.js'),
    plugins: [useHostileGlue],
    bundle: true,
    format: 'esm',
    target: 'es2022',
  });
}
