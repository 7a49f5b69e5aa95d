import { fromRoot } from '../../scripts/paths.ts';
import { run } from '../../scripts/process.ts';
import { type Measure, withBrowser } from '../harness/browser.ts';
import { chooseCases } from '../harness/choice.ts';
import { type Duel, speedup, summarise } from '../harness/speedup.ts';
import type { Options, Suite } from '../harness/suite.ts';
import { type Columns, formatTable, rounded, tabulate, times } from '../harness/table.ts';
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
  const milliseconds = JSON.parse(output) as number[];
  const rows = milliseconds.map((time, index) => {
    const before = milliseconds[index - 1];
    const constants = (1000 * 10 ** index).toLocaleString('en');
    return [constants, rounded(time), before ? times(time / before) : ''];
  });
  const header = ['Constants', 'ms to deduplicate, in Node', 'Over the row above'];
  print(`${formatTable(header, rows, 0)}\n`);
  return milliseconds;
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
