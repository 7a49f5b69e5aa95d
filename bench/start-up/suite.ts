import { HEADLINE_MODELS } from '../../scripts/models/catalogue.ts';
import { type Measure, withBrowser } from '../harness/browser.ts';
import { chooseModels, type ChosenModel } from '../harness/choice.ts';
import { type Duel, DUEL_COLUMNS, summarise } from '../harness/speedup.ts';
import type { Suite } from '../harness/suite.ts';
import { type Columns, rounded, tabulate } from '../harness/table.ts';
import type { Request, Start } from './measure.ts';

const ROUNDS = 4;

interface Starts extends Duel {
  loaded: number;
  peerLoaded: number;
}

const COLUMNS: Columns<Starts> = {
  ...DUEL_COLUMNS,
  Loaded: ({ loaded }) => rounded(loaded),
  'Peer loaded': ({ peerLoaded }) => rounded(peerLoaded),
};

const LEGEND = [
  `ms: from the import to the first result, with the model's bytes at hand. Best of ${ROUNDS} new pages.`,
  'Loaded: the part of that before the run.',
].join('\n');

function soonest(starts: Start[]): Start {
  return starts.reduce((a, b) => (b.firstResult < a.firstResult ? b : a));
}

export const runStartUpSuite: Suite = async (words, options) => {
  const models = await chooseModels(words, HEADLINE_MODELS, options);
  return withBrowser('start-up', options, async (measure: Measure<Request, Start>) => {
    const race = async (model: ChosenModel): Promise<Starts> => {
      const request = { ...options, ...model };
      const [ours, peers]: [Start[], Start[]] = [[], []];
      for (let round = 1; round <= ROUNDS; round++) {
        peers.push(await measure({ ...request, runtime: model.peer, check: false }));
        ours.push(await measure({ ...request, runtime: 'Lanewise', check: round === ROUNDS }));
      }
      const { loaded, firstResult: milliseconds } = soonest(ours);
      const { loaded: peerLoaded, firstResult: peerMilliseconds } = soonest(peers);
      return { milliseconds, peerMilliseconds, loaded, peerLoaded };
    };
    const rows = await tabulate(models, race, COLUMNS, options);
    const means = summarise(rows, options);
    options.print(LEGEND);
    return { means, rows };
  });
};
