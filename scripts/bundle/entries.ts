// Bundles `lanewise` and `lanewise/onnxruntime`.
import { writeFile } from 'node:fs/promises';

import * as esbuild from 'esbuild';

import { fromRoot, root } from '../paths.ts';
import { IMPORT_ASSET } from './worker-scripts.ts';

const ENTRIES = ['index', 'onnxruntime/index'];

/** The other entry imports the main one as it is published, so that both share one core. */
const keepMainEntry = (extension: string): esbuild.Plugin => ({
  name: 'keep-main-entry',
  setup(build) {
    build.onResolve({ filter: /^\.\.\/index\.ts$/ }, () => ({
      path: `../index${extension}`,
      external: true,
    }));
  },
});

async function bundle(extension: string, options: esbuild.BuildOptions): Promise<void> {
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: ENTRIES.map((entry) => `web/${entry}.ts`),
    outdir: 'dist',
    outExtension: { '.js': extension },
    plugins: [keepMainEntry(extension)],
    tsconfig: 'tsconfig.web.json',
    bundle: true,
    target: 'es2022',
    // Names stay, for stack traces. `keepNames` would stop bundlers from dropping unused functions.
    minifySyntax: true,
    ...options,
  });
}

export async function bundleEntries(): Promise<void> {
  await bundle('.js', {
    format: 'esm',
    minifyWhitespace: true,
    sourcemap: true,
    banner: { js: IMPORT_ASSET },
  });
  // For a `require` that cannot load ES modules, such as Jest's. Any other gets those above.
  const ownUrl = "const ownUrl = require('node:url').pathToFileURL(__filename).href;";
  await bundle('.cjs', {
    format: 'cjs',
    define: { 'import.meta.url': 'ownUrl' },
    banner: { js: `'use strict';\n${ownUrl}\n${IMPORT_ASSET}` },
  });
  for (const entry of ENTRIES) {
    await writeFile(fromRoot(`dist/${entry}.d.cts`), "export * from './index.js';\n");
  }
}
