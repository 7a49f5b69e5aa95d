import { cp, readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';

import * as esbuild from 'esbuild';

import { fromRoot, root } from './paths.ts';

/** By the folder of the site that they go to. */
const COPIED_FILES = {
  '.': [
    'demo/site/index.html',
    'demo/site/icon.svg',
    'demo/site/astronaut.jpg',
    'node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm',
  ],
  models: [
    'node_modules/@mediapipe/selfie_segmentation/selfie_segmentation.tflite',
    'node_modules/@mediapipe/hands/hand_landmark_full.tflite',
  ],
  litert: ['internal.js', 'internal.wasm', 'compat_internal.js', 'compat_internal.wasm'].map(
    (name) => `node_modules/@litertjs/core/wasm/litert_wasm_${name}`,
  ),
};

/** Writes the demo as static files, around the package as it is in `dist/`. All its URLs are relative. */
export async function writeDemoSite(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: ['demo/site/main.ts', 'demo/site/style.css'],
    outdir: folder,
    external: ['lanewise'],
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
  });
  const lanewise = (await readdir(fromRoot('dist')))
    .filter((name) => /\.(js|wasm|txt)$/.test(name) && name !== 'cli.js')
    .map((name) => `dist/${name}`);
  for (const [place, files] of Object.entries({ ...COPIED_FILES, lanewise })) {
    for (const file of files) {
      await cp(fromRoot(file), join(folder, place, basename(file)), { dereference: true });
    }
  }
}

/** Serves a folder to this machine alone, on the first free port from 8000 unless one is given. */
export async function serveSite(servedir: string, port?: number) {
  const context = await esbuild.context({});
  const served = await context.serve({ servedir, port, host: '127.0.0.1' });
  return { origin: `http://127.0.0.1:${served.port}`, close: () => context.dispose() };
}
