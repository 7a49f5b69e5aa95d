import * as esbuild from 'esbuild';

import { writeThirdPartyLicences } from './licences.ts';
import { root } from './paths.ts';
import { announce, finishAll, run } from './process.ts';
import { bundleThreadScript, IMPORT_ASSET } from './thread-script.ts';
import { ensureToolchain } from './toolchain.ts';

/** The other entry imports the main one as it is published, so that both share one core. */
const keepMainEntry: esbuild.Plugin = {
  name: 'keep-main-entry',
  setup(build) {
    build.onResolve({ filter: /^\.\.\/index\.ts$/ }, () => ({
      path: '../index.js',
      external: true,
    }));
  },
};

async function bundle(): Promise<void> {
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: ['web/index.ts', 'web/onnxruntime/index.ts'],
    outdir: 'dist',
    plugins: [keepMainEntry],
    tsconfig: 'tsconfig.web.json',
    bundle: true,
    format: 'esm',
    target: 'es2022',
    // Names stay, for stack traces. `keepNames` would stop bundlers from dropping unused functions.
    minifySyntax: true,
    minifyWhitespace: true,
    sourcemap: true,
    banner: { js: IMPORT_ASSET },
  });
}

/** Brings `dist/` up to date, along with any CMake targets that are not part of it. */
export async function build(extraTargets: readonly string[] = []): Promise<void> {
  const env = await ensureToolchain();
  const preset = process.env.LANEWISE_PRESET ?? 'wasm';
  announce('Building');
  await run('cmake', ['--preset', preset, '--log-level=WARNING'], { env });
  await run('cmake', ['--build', '--preset', preset, '--target', 'all', ...extraTargets], { env });
  await finishAll([
    bundle(),
    bundleThreadScript(),
    run('tsc', ['--project', 'tsconfig.web.json'], { env }),
    writeThirdPartyLicences(env),
  ]);
}
