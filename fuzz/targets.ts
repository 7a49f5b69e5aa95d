// Seeds, runs and measures the libFuzzer targets. All that they make stays in build/fuzz.

import { existsSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';

import { runJest } from '../scripts/jest.ts';
import { fromRoot } from '../scripts/paths.ts';
import { announce, run } from '../scripts/process.ts';
import { ensurePython } from '../scripts/python.ts';
import { ensureToolchain } from '../scripts/toolchain.ts';
import { NATIVE_FOLDER } from './native.ts';

export const TARGETS = ['onnx', 'tflite', 'run'];

const FOLDER = fromRoot('build/fuzz');
const SEEDS = join(FOLDER, 'seeds');

const OPTIONS = [
  '-max_len=8192',
  '-mutate_depth=3',
  // Passing one of these is a finding. Sanitisers make the core some twenty times slower.
  '-timeout=60',
  '-malloc_limit_mb=256',
  '-rss_limit_mb=1024',
  '-print_final_stats=1',
];

export const corpusOf = (target: string): string => join(FOLDER, 'corpus', target);
const profileOf = (target: string): string => join(FOLDER, `${target}.profraw`);

function runTarget(target: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const findings = `-artifact_prefix=${join(FOLDER, target)}-`;
  return run(join(NATIVE_FOLDER, target), [...OPTIONS, findings, ...args], {
    env: {
      ASAN_OPTIONS: 'quarantine_size_mb=32:malloc_context_size=2:handle_abort=1:handle_sigill=1',
      UBSAN_OPTIONS: 'print_stacktrace=1',
      LLVM_PROFILE_FILE: profileOf(target),
      ...env,
    },
  });
}

/** Collects the models that the tests write, unless that has been done. */
export async function ensureSeeds(): Promise<void> {
  if (existsSync(SEEDS) && (await readdir(SEEDS)).length > 0) return;
  await mkdir(SEEDS, { recursive: true });
  await ensurePython();
  const env = { ...(await ensureToolchain()), LANEWISE_SEEDS: SEEDS };
  await runJest(['--config', 'fuzz/seeds/jest.config.js'], env);
}

/** Goes on from the corpus of the last time, and fails at the first finding. */
export async function fuzz(target: string, seconds: number, env: NodeJS.ProcessEnv): Promise<void> {
  announce(`Fuzzing ${target}`);
  if (!existsSync(corpusOf(target))) {
    await mkdir(corpusOf(target), { recursive: true });
    await runTarget(target, ['-merge=1', corpusOf(target), SEEDS], env);
  }
  await runTarget(target, [`-max_total_time=${seconds}`, corpusOf(target)], env);
}

/** The lines of the importers that the last run of these targets reached. */
export async function reportCoverage(targets: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const merged = join(FOLDER, 'all.profdata');
  await run('llvm-profdata', ['merge', ...targets.map(profileOf), '-o', merged], { env });
  const columns = ['--show-region-summary=false', '--show-branch-summary=false'];
  const program = [join(NATIVE_FOLDER, 'run'), `--instr-profile=${merged}`];
  await run('llvm-cov', ['report', ...columns, ...program, 'src/formats'], {
    env,
    output: 'stdout',
  });
}
