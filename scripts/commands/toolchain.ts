import { run, ScriptError } from '../process.ts';
import { ensureLintToolchain } from '../toolchain.ts';

/** Runs any program with the compiler, the linters and the toolchain's Node on PATH. */
export default async function toolchain([program, ...args]: string[]): Promise<void> {
  if (program === undefined) {
    throw new ScriptError('Usage: npm run -s toolchain -- COMMAND [ARGUMENTS...]');
  }
  const env = await ensureLintToolchain();
  await run(program, args, { env, cwd: process.env.INIT_CWD ?? '.', output: 'stdout' });
}
