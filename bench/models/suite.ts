import { HEADLINE_MODELS } from '../../scripts/models/catalogue.ts';
import { type Measure, withBrowser } from '../harness/browser.ts';
import { chooseModels, type ChosenModel } from '../harness/choice.ts';
import { summarise } from '../harness/speedup.ts';
import type { Suite } from '../harness/suite.ts';
import { tabulate } from '../harness/table.ts';
import type { Measurement, Request } from './measure.ts';
import { columnsFor, formatProfile, legendFor } from './report.ts';

export const runModelSuite: Suite = async (words, options) => {
  const { threads, profile, print } = options;
  const models = await chooseModels(words, [...HEADLINE_MODELS, 'gemm'], options);
  return withBrowser('models', options, async (measure: Measure<Request, Measurement>) => {
    const race = (model: ChosenModel) => measure({ ...options, ...model });
    const rows = await tabulate(models, race, columnsFor(threads), options);
    // The GEMM row is a single kernel.
    const wholeModels = rows.filter(({ name }) => name !== 'gemm');
    const means = summarise(wholeModels, options);
    print(legendFor(threads));
    if (profile) for (const row of rows) print(`\n${formatProfile(row)}`);
    return { means, rows: rows.map((row) => ({ ...row, steps: profile ? row.steps : undefined })) };
  });
};
