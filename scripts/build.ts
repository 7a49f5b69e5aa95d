import { bundleCommandLine } from './bundle/command-line.ts';
import { bundleEntries } from './bundle/entries.ts';
import { bundleWorkerScripts } from './bundle/worker-scripts.ts';
import { writeThirdPartyLicences } from './licences.ts';
import { announce, finishAll, run } from './process.ts';
import { ensureToolchain } from './toolchain.ts';

/** Brings `dist/` up to date, along with any CMake targets that are not part of it. */
export async function build(extraTargets: readonly string[] = []): Promise<void> {
  const env = await ensureToolchain();
  const preset = process.env.LANEWISE_PRESET ?? 'wasm';
  announce('Building');
  await run('cmake', ['--preset', preset, '--log-level=WARNING'], { env });
  await run('cmake', ['--build', '--preset', preset, '--target', 'all', ...extraTargets], { env });
  await finishAll([
    bundleEntries(),
    bundleCommandLine(),
    bundleWorkerScripts(),
    run('tsc', ['--project', 'tsconfig.web.json'], { env }),
    writeThirdPartyLicences(env),
  ]);
}
