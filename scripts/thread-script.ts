import { existsSync } from 'node:fs';

import * as esbuild from 'esbuild';

import { fromRoot } from './paths.ts';

/**
 * How dist/index.js loads the script below. Bundlers copy it as an asset, like the wasm files, and
 * these comments keep them from also following the import. A banner is safe from the minifier.
 */
export const IMPORT_ASSET =
  'const importAsset = (url) => import(/* webpackIgnore: true */ /* @vite-ignore */ url);';

/** Writes dist/lanewise-threads.js, unless the preset has left out the binaries with threads. */
export async function bundleThreadScript(): Promise<void> {
  if (!existsSync(fromRoot('web/generated/core-threads.cjs'))) return;
  await esbuild.build({
    entryPoints: [fromRoot('web/thread-script/index.ts')],
    outfile: fromRoot('dist/lanewise-threads.js'),
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    // The package declares no side effects, but this one script is run for them.
    ignoreAnnotations: true,
  });
}
