import { builtinModules } from 'node:module';

import * as esbuild from 'esbuild';

import { writeThirdPartyLicences } from './licences.ts';
import { root } from './paths.ts';
import { announce, finishAll, run } from './process.ts';
import { ensureToolchain } from './toolchain.ts';

async function bundle(): Promise<void> {
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: ['web/index.ts'],
    outfile: 'dist/index.js',
    tsconfig: 'tsconfig.web.json',
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    // Class names show in stack traces and in a console's view of a tensor.
    keepNames: true,
    sourcemap: true,
    // These are imported dynamically, and only in Node. Emscripten's glue leaves the prefix off.
    external: ['node:*', ...builtinModules],
  });
}

/** Brings `dist/` up to date, along with any CMake targets that are not part of it. */
export async function build(extraTargets: readonly string[] = []): Promise<void> {
  const env = await ensureToolchain();
  announce('Building');
  await run('cmake', ['--preset', 'wasm', '--log-level=WARNING'], { env });
  await run('cmake', ['--build', '--preset', 'wasm', '--target', 'all', ...extraTargets], { env });
  await finishAll([
    bundle(),
    run('tsc', ['--project', 'tsconfig.web.json'], { env }),
    writeThirdPartyLicences(env),
  ]);
}
