import { type Measure, withBrowser } from '../harness/browser.ts';
import { chooseModels, type ChosenModel } from '../harness/choice.ts';
import type { Suite } from '../harness/suite.ts';
import { type Columns, percent, tabulate } from '../harness/table.ts';
import type { Request, Sizes } from './measure.ts';

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

const COLUMNS: Columns<Sizes> = {
  'File MB': ({ file }) => megabytes(file),
  'Loaded MB': ({ loaded }) => megabytes(loaded),
  'Peak MB': ({ peak }) => megabytes(peak),
  'Peer peak MB': ({ peerPeak }) => megabytes(peerPeak),
  'Of the peer': ({ peak, peerPeak }) => percent(peak / peerPeak),
};

export const runMemorySuite: Suite = async (words, options) => {
  const models = await chooseModels(words, ['resnet-50', 'minilm'], options);
  return withBrowser('memory', options, async (measure: Measure<Request, Sizes>) => {
    const weigh = (model: ChosenModel) => measure({ ...options, ...model });
    const rows = await tabulate(models, weigh, COLUMNS, options);
    options.print(
      'The size of the wasm memory, which never shrinks: after loading, and after runs.',
    );
    return { rows };
  });
};
