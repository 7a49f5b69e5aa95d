import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';

import { root } from './paths.ts';

/** A failure whose message says all there is to say, so it is shown without a stack. */
export class ScriptError extends Error {}

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /**
   * Where the program's stdout goes. The default keeps ours free for results, which is what
   * `npm pack --json` and `npm run bench -- --json` need.
   */
  output?: 'stderr' | 'stdout' | 'capture';
}

/** Runs a program to its end, and throws if it fails. Resolves to the captured output, if any. */
export async function run(
  program: string,
  args: readonly string[],
  { cwd = root, env = process.env, output = 'stderr' }: RunOptions = {},
): Promise<string> {
  const stdout = ({ stderr: 2, stdout: 1, capture: 'pipe' } as const)[output];
  const child = spawn(program, args, { cwd, env, stdio: ['inherit', stdout, 'inherit'] });
  const captured = child.stdout ? text(child.stdout) : '';
  await once(child, 'close').catch((cause: unknown) => {
    throw new ScriptError(`Could not start ${program}: ${String(cause)}`);
  });
  if (child.exitCode !== 0) {
    const ending = child.signalCode ?? `exit code ${String(child.exitCode)}`;
    throw new ScriptError(`${basename(program)} failed with ${ending}.`);
  }
  return captured;
}

export function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

/** The full path of the first of these programs that is installed. */
export function findProgram(names: readonly string[], folders = pathFolders()): string | undefined {
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function announce(message: string): void {
  console.error(`> ${message}`);
}

/** Lets every job end before it throws, so that no program prints over the failure. */
export async function finishAll(jobs: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(jobs);
  await Promise.all(jobs);
}
