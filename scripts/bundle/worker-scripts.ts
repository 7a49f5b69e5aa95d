import { existsSync } from 'node:fs';

import * as esbuild from 'esbuild';

import { fromRoot } from '../paths.ts';

/**
 * How dist/index.js loads the threads' script. Bundlers copy it as an asset, like the wasm files,
 * and these comments keep them from following the import. A banner is safe from the minifier.
 */
export const IMPORT_ASSET =
  'const importAsset = (url) => import(/* webpackIgnore: true */ /* @vite-ignore */ url);';

/** Writes the scripts that workers run. A preset may have left out the binaries with threads. */
export async function bundleWorkerScripts(): Promise<void> {
  const hasThreads = existsSync(fromRoot('web/generated/core-threads.cjs'));
  await esbuild.build({
    entryPoints: {
      'lanewise-worker': fromRoot('web/worker/script.ts'),
      ...(hasThreads && { 'lanewise-threads': fromRoot('web/thread-script/index.ts') }),
    },
    outdir: fromRoot('dist'),
    banner: { js: IMPORT_ASSET },
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    // The package declares no side effects, but these scripts are run for them.
    ignoreAnnotations: true,
  });
}
