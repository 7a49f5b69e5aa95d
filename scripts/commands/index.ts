import { ScriptError } from '../process.ts';

export type Command = (args: string[]) => Promise<void>;

// Loaded on demand: most commands need neither a browser driver nor a bundler.
const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  bench: () => import('./bench.ts'),
  build: () => import('./build.ts'),
  demo: () => import('./demo.ts'),
  docs: () => import('./docs.ts'),
  format: () => import('./format.ts'),
  fuzz: () => import('./fuzz.ts'),
  lint: () => import('./lint.ts'),
  start: () => import('./start.ts'),
  test: () => import('./test.ts'),
  'test-git': () => import('./test-git.ts'),
  'test-large': () => import('./test-large.ts'),
  'test-long': () => import('./test-long.ts'),
  toolchain: () => import('./toolchain.ts'),
};

export async function runCommand([name = '', ...args]: string[]): Promise<void> {
  try {
    const load = COMMANDS[name];
    if (!load) throw new ScriptError(`Choose a command: ${Object.keys(COMMANDS).join(', ')}.`);
    await (await load()).default(args);
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}
