import { parseArgs } from 'node:util';

import { runBatchingSuite } from '../../bench/batching/suite.ts';
import { runEagerSuite } from '../../bench/eager/suite.ts';
import { runModelSuite } from '../../bench/models/suite.ts';
import { runThreadSuite } from '../../bench/threads/suite.ts';
import { runWorkerSuite } from '../../bench/worker/suite.ts';
import { ensureChromium } from '../browser/chromium.ts';
import { build } from '../build.ts';
import { CATALOGUE, HEADLINE_MODELS, isModelName } from '../models/catalogue.ts';
import { ensureModels } from '../models/files.ts';
import { finishAll, ScriptError } from '../process.ts';

const OPTIONS = {
  profile: { type: 'boolean' },
  simd: { type: 'string' },
  threads: { type: 'string' },
  json: { type: 'boolean' },
} as const;

function usageError(problem: string): ScriptError {
  const usage = [
    'Usage: npm run bench -- [MODEL...] [--profile] [--simd relaxed|fixed] [--json]',
    '       npm run bench -- [MODEL...] --threads N [--simd relaxed|fixed] [--json]',
    '       npm run bench -- eager [PART OF A NAME...] [--simd relaxed|fixed] [--json]',
    '       npm run bench -- batching [--simd relaxed|fixed] [--json]',
    '       npm run bench -- worker [--json]',
  ].join('\n');
  return new ScriptError(`${problem}\n${usage}\nModels: ${Object.keys(CATALOGUE).join(', ')}`);
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw usageError((error as Error).message);
  }
}

export default async function bench(args: string[]): Promise<void> {
  const { values, positionals } = parse(args);
  const { simd } = values;
  if (simd !== undefined && simd !== 'relaxed' && simd !== 'fixed') {
    throw usageError(`There is no binary called "${simd}".`);
  }
  if (positionals[0] === 'batching') {
    await finishAll([build(), ensureChromium()]);
    console.log(await runBatchingSuite({ ...values, simd }));
    return;
  }
  if (positionals[0] === 'eager') {
    await finishAll([build(['bench-deduplicate']), ensureChromium()]);
    console.log(await runEagerSuite(positionals.slice(1), { ...values, simd }));
    return;
  }
  if (positionals[0] === 'worker') {
    await finishAll([build(), ensureModels(['resnet-50']), ensureChromium()]);
    console.log(await runWorkerSuite(values));
    return;
  }
  const chosen = positionals.map((name) => {
    if (!isModelName(name)) throw usageError(`There is no model called "${name}".`);
    return name;
  });
  const names = chosen.length > 0 ? chosen : [...HEADLINE_MODELS, 'gemm' as const];

  if (values.threads !== undefined) {
    const threads = Number(values.threads);
    if (!Number.isInteger(threads) || threads < 1) {
      throw usageError(`"${values.threads}" is not a number of threads.`);
    }
    await finishAll([build(), ensureModels(names), ensureChromium()]);
    console.log(await runThreadSuite(names, { ...values, threads, simd }));
    return;
  }
  await finishAll([build(['bench-limit']), ensureModels(names), ensureChromium()]);
  console.log(await runModelSuite(names, { ...values, simd }));
}
