import * as esbuild from 'esbuild';

import { root } from '../paths.ts';

/** A bundle of its own, which imports the package as any user does. No page downloads it. */
export async function bundleCommandLine(): Promise<void> {
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: { cli: 'cli/main.ts' },
    outdir: 'dist',
    external: ['lanewise'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
  });
}
