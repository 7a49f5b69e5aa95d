import { parseArgs } from 'node:util';

import { buildNative } from '../../fuzz/native.ts';
import { corpusOf, ensureSeeds, fuzz, reportCoverage, TARGETS } from '../../fuzz/targets.ts';
import { build } from '../build.ts';
import { announce, finishAll, run, ScriptError } from '../process.ts';
import { ensureToolchain } from '../toolchain.ts';

const OPTIONS = {
  minutes: { type: 'string', default: '20' },
  copies: { type: 'string', default: '10000' },
} as const;

const USAGE = `Usage: npm run fuzz -- [${TARGETS.join('|')}]... [--minutes N]
       npm run fuzz -- damaged [--copies N]`;

async function tryInWasm(nodeFlags: string[], list: string[]): Promise<void> {
  const env = await ensureToolchain();
  await run('node', [...nodeFlags, 'fuzz/in-wasm.js', ...list], { env, output: 'stdout' });
}

export default async function fuzzCommand(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const isDamaged = positionals.join() === 'damaged';
  const amount = Number(isDamaged ? values.copies : values.minutes);
  if (!(amount > 0) || (!isDamaged && !positionals.every((name) => TARGETS.includes(name)))) {
    throw new ScriptError(USAGE);
  }
  await build();
  if (isDamaged) return tryInWasm([], ['damaged', String(amount)]);

  const targets = positionals.length > 0 ? positionals : TARGETS;
  const env = await buildNative();
  await ensureSeeds();
  await finishAll(targets.map((target) => fuzz(target, Math.ceil(60 * amount), env)));
  await reportCoverage(targets, env);
  announce('Replaying the corpus in wasm, where sizes have 32 bits');
  // A valid model may ask for any amount of work, and a heap of 256 MiB keeps that short.
  await tryInWasm(['--wasm-max-mem-pages=4096'], ['corpus', ...targets.map(corpusOf)]);
}
