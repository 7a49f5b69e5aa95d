import { fromRoot } from '../../scripts/paths.ts';
import { run } from '../../scripts/process.ts';
import { type Measure, withBrowser } from '../harness/browser.ts';
import { chooseCases } from '../harness/choice.ts';
import { type Duel, speedup, summarise } from '../harness/speedup.ts';
import type { Options, Suite } from '../harness/suite.ts';
import { type Columns, rounded, tabulate, times } from '../harness/table.ts';
import { CASES, nameOf } from './cases.ts';
import type { Request } from './measure.ts';

const COLUMNS: Columns<Duel> = {
  µs: ({ milliseconds }) => rounded(1000 * milliseconds),
  'Peer µs': ({ peerMilliseconds }) => rounded(1000 * peerMilliseconds),
  Speedup: (duel) => times(speedup(duel)),
};

async function timeDeduplication({ print }: Options): Promise<object> {
  const program = fromRoot('build/wasm/bench/eager/bench-deduplicate.cjs');
  const output = await run(process.execPath, [program], { output: 'capture' });
  const [few, many] = JSON.parse(output) as [number, number];
  const both = `${rounded(few)} ms for 10,000 and ${rounded(many)} ms for 100,000`;
  print(`Deduplicating constants, in Node: ${both}, ${(many / few).toFixed(1)} times as long.`);
  return { few, many };
}

export const runEagerSuite: Suite = async (words, options) => {
  const operators = CASES.map((row) => ({ name: nameOf(row), peer: 'TensorFlow.js', row }));
  const chosen = chooseCases(words, [...operators, { name: 'deduplication' }]);
  const cases = operators.filter((item) => chosen.includes(item));
  const deduplication = cases.length < chosen.length ? await timeDeduplication(options) : undefined;
  if (cases.length === 0) return { deduplication };

  return withBrowser('eager', options, async (measure: Measure<Request, Duel>) => {
    const race = ({ row }: Request) => measure({ row, simd: options.simd });
    const rows = await tabulate(cases, race, COLUMNS, options);
    return { means: summarise(rows, options), rows, deduplication };
  });
};
