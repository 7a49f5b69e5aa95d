import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { fromRoot } from './paths.ts';
import { run } from './process.ts';
import { listCppFiles } from './sources.ts';
import type { ToolchainEnv } from './toolchain.ts';

const DATABASE_FOLDER = fromRoot('build/tidy');

/** Kernels are compiled once for each binary, and clang-tidy would check them as often. */
async function writeDatabaseWithEachSourceOnce(): Promise<void> {
  const json = await readFile(fromRoot('build/wasm/compile_commands.json'), 'utf8');
  const commands = JSON.parse(json) as { file: string; command: string }[];
  const sources = (await listCppFiles()).map((source) => fromRoot(source));
  const chosen = sources.flatMap((source) => commands.find(({ file }) => file === source) ?? []);
  // Only the compiler that wrote a precompiled header can read it.
  for (const entry of chosen) {
    entry.command = entry.command.replace(/-Xclang -include-pch -Xclang \S+/, '');
  }
  await mkdir(DATABASE_FOLDER, { recursive: true });
  await writeFile(join(DATABASE_FOLDER, 'compile_commands.json'), JSON.stringify(chosen));
}

/** What em++ adds when it calls clang: the target, the sysroot and the compiler's own headers. */
async function implicitFlags(env: ToolchainEnv): Promise<string[]> {
  const ask = async (program: string, question: string) =>
    (await run(join(env.EMSCRIPTEN_ROOT, program), [question], { env, output: 'capture' })).trim();
  return [
    '--target=wasm32-unknown-emscripten',
    `--sysroot=${await ask('em-config', 'CACHE')}/sysroot`,
    `-resource-dir=${await ask('em++', '-print-resource-dir')}`,
    '-iwithsysroot/include/compat',
  ];
}

export async function clangTidy(env: ToolchainEnv): Promise<void> {
  await writeDatabaseWithEachSourceOnce();
  const flags = (await implicitFlags(env)).map((flag) => `-extra-arg-before=${flag}`);
  const strict = ['-quiet', '-hide-progress', '-warnings-as-errors=*'];
  // A pattern of paths narrows the check, since all of it takes minutes.
  const only = process.env.LANEWISE_TIDY_ONLY ?? '.';
  await run('run-clang-tidy', ['-p', DATABASE_FOLDER, ...strict, ...flags, only], { env });
}
