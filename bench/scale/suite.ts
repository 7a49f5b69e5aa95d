// How loading and running grow with a model, in Node.
import { describeProcessor } from '../harness/browser.ts';
import type { Suite } from '../harness/suite.ts';
import { type Format, WRITERS } from './files.ts';
import { reportGrowth } from './growth.ts';
import { reportLargeModel } from './large-model.ts';

export const runScaleSuite: Suite = async (_, { format, print }) => {
  const formats = format ? [format] : (Object.keys(WRITERS) as Format[]);
  print(`Node ${process.versions.node}, ${describeProcessor()}, one thread\n`);
  return {
    growth: await reportGrowth(formats, print),
    large: await reportLargeModel(formats, print),
  };
};
