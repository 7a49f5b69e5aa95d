import { build } from '../build.ts';
import { checkLayers } from '../check-layers.ts';
import { checkSize } from '../check-size.ts';
import { clangTidy } from '../clang-tidy.ts';
import { packInto } from '../pack.ts';
import { fromRoot } from '../paths.ts';
import { announce, run, ScriptError } from '../process.ts';
import { ensurePython } from '../python.ts';
import { listCppFiles, listFiles } from '../sources.ts';
import { ensureLintToolchain, type ToolchainEnv } from '../toolchain.ts';

interface Check {
  /** Whether it reads generated headers, compile commands or the declarations in `dist/`. */
  needsBuild?: boolean;
  run: (env: ToolchainEnv) => Promise<unknown>;
}

async function onTarball(program: string, flags: string[], env: ToolchainEnv): Promise<void> {
  await run(program, [await packInto(fromRoot('build')), ...flags], { env });
}

const CHECKS: Record<string, Check> = {
  layers: { run: checkLayers },
  'clang-format': {
    run: async (env) =>
      run('clang-format', ['--dry-run', '--Werror', ...(await listCppFiles())], { env }),
  },
  prettier: { run: (env) => run('prettier', ['--check', '.'], { env }) },
  'ruff-format': { run: (env) => run('ruff', ['format', '--check'], { env }) },
  ruff: { run: (env) => run('ruff', ['check'], { env }) },
  mypy: {
    run: async (env) => {
      await ensurePython();
      await run('mypy', await listFiles('*.py', ':!tests'), { env });
    },
  },
  // The build has already checked web/, in writing its declarations.
  tsc: { needsBuild: true, run: (env) => run('tsc', [], { env }) },
  eslint: { needsBuild: true, run: (env) => run('eslint', ['--max-warnings=0'], { env }) },
  size: { needsBuild: true, run: checkSize },
  publint: { needsBuild: true, run: (env) => onTarball('publint', ['--strict'], env) },
  attw: {
    needsBuild: true,
    run: (env) =>
      onTarball('attw', ['--profile=node16', '--format=table-flipped', '--no-summary'], env),
  },
  'clang-tidy': { needsBuild: true, run: clangTidy },
};

/** Runs the named checks, or all of them, and carries on past a failure to show every one. */
export default async function lint(names: string[]): Promise<void> {
  const known = Object.keys(CHECKS);
  if (!names.every((name) => known.includes(name))) {
    throw new ScriptError(`The checks are: ${known.join(', ')}.`);
  }
  const checks = Object.entries(CHECKS).filter(([name]) => !names.length || names.includes(name));

  const env = await ensureLintToolchain();
  if (checks.some(([, check]) => check.needsBuild)) await build();

  const failed: string[] = [];
  for (const [name, check] of checks) {
    announce(name);
    await check.run(env).catch((error: unknown) => {
      if (!(error instanceof ScriptError)) throw error;
      console.error(error.message);
      failed.push(name);
    });
  }
  if (failed.length > 0) throw new ScriptError(`Failed: ${failed.join(', ')}.`);
}
