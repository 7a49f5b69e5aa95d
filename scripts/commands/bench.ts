import { parseArgs } from 'node:util';

import { MODEL_GROUPS } from '../../bench/harness/choice.ts';
import type { Options } from '../../bench/harness/suite.ts';
import { type Flag, type SuiteEntry, type SuiteName, SUITES } from '../../bench/suites.ts';
import { build } from '../build.ts';
import { ScriptError } from '../process.ts';

const OPTIONS = {
  browser: { type: 'string' },
  simd: { type: 'string' },
  threads: { type: 'string' },
  format: { type: 'string' },
  profile: { type: 'boolean' },
  json: { type: 'boolean' },
} as const;

const FLAGS: Record<Flag, { values: string; pattern?: RegExp }> = {
  browser: { values: 'chromium|firefox' },
  simd: { values: 'relaxed|fixed' },
  threads: { values: 'N', pattern: /^[1-9]\d*$/ },
  format: { values: 'onnx|tflite' },
  profile: { values: '', pattern: /^true$/ },
};

function describe([name, { about, words, flags }]: [string, SuiteEntry]): string {
  const optional = flags.map((flag) => `[${`--${flag} ${FLAGS[flag].values}`.trim()}]`);
  return `  ${[name, ...(words ? [`[${words}...]`] : []), ...optional].join(' ')}\n      ${about}`;
}

function usageError(problem: string): ScriptError {
  const usage = [
    'Usage: npm run bench -- [SUITE] [...] [--json]',
    ...Object.entries(SUITES).map(describe),
    `A MODEL may also be a group: ${Object.keys(MODEL_GROUPS).join(', ')}.`,
  ];
  return new ScriptError([problem, ...usage].join('\n'));
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw usageError((error as Error).message);
  }
}

export default async function bench(args: string[]): Promise<void> {
  const { values, positionals: words } = parse(args);
  const { json, ...flags } = values;
  const name = (Object.hasOwn(SUITES, words[0] ?? '') ? words.shift() : 'models') as SuiteName;
  const suite: SuiteEntry = SUITES[name];
  if (!suite.words && words.length > 0) throw usageError(`${name} takes no "${words.join(' ')}".`);
  for (const [flag, value] of Object.entries(flags) as [Flag, string | boolean][]) {
    const { values: allowed, pattern = new RegExp(`^(${allowed})$`) } = FLAGS[flag];
    if (!suite.flags.includes(flag)) throw usageError(`${name} takes no --${flag}.`);
    if (!pattern.test(String(value))) throw usageError(`--${flag} cannot be "${String(value)}".`);
  }

  await build(suite.targets);
  const figures = await suite.run(words, {
    browser: 'chromium',
    profile: false,
    ...(flags as Partial<Options>),
    threads: Number(flags.threads ?? 1),
    print: json ? console.error : console.log,
  });
  if (json) console.log(JSON.stringify(figures, null, 2));
}
