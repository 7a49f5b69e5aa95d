import { mapValues } from '../../scripts/models/arrays.ts';
import type { Form, HubRepository } from '../../scripts/models/catalogue.ts';
import { ensureConverted, ensureModel } from '../../scripts/models/files.ts';
import { ensureHubFiles } from '../../scripts/models/hub.ts';
import {
  GPT2_REPOSITORY,
  SETTINGS_FILES,
  WHISPER_REPOSITORY,
  whisperFiles,
} from '../../scripts/models/large-catalogue.ts';
import { type Measure, urlOf, withBrowser } from '../harness/browser.ts';
import { chooseCases } from '../harness/choice.ts';
import { DUEL_COLUMNS, summarise } from '../harness/speedup.ts';
import type { Suite } from '../harness/suite.ts';
import { type Columns, tabulate } from '../harness/table.ts';
import type { Decoding, Request } from './measure.ts';

type Job = Pick<Request, 'dtype' | 'files' | 'voice'>;

async function hubUrls(repository: HubRepository, files: string[]): Promise<Job['files']> {
  return mapValues(await ensureHubFiles(repository, files), urlOf);
}

async function gpt2(form?: Form): Promise<Job> {
  const settings = await hubUrls(GPT2_REPOSITORY, SETTINGS_FILES);
  const original = await ensureModel('gpt2-torchscript');
  const model = urlOf(form ? await ensureConverted(form, original) : original);
  // For a file with float32 inputs and outputs, the dtype only picks its name.
  return { dtype: 'fp32', files: { ...settings, 'onnx/model.onnx': model } };
}

async function whisper(dtype: Job['dtype']): Promise<Job> {
  const files = await hubUrls(WHISPER_REPOSITORY, whisperFiles(dtype));
  return { dtype, files, voice: urlOf(await ensureModel('piper')) };
}

const JOBS: { name: string; prepare: () => Promise<Job>; sameIn?: Request['sameIn'] }[] = [
  { name: 'distilgpt2-fp32', prepare: () => gpt2() },
  { name: 'distilgpt2-q8', prepare: () => gpt2('int8'), sameIn: 'first word' },
  { name: 'distilgpt2-q4', prepare: () => gpt2('4-bit') },
  { name: 'whisper-tiny-fp32', prepare: () => whisper('fp32') },
  { name: 'whisper-tiny-q8', prepare: () => whisper('q8') },
];

const CASES = JOBS.map((job) => ({ sameIn: 'text' as const, ...job, peer: 'onnxruntime-web' }));

const COLUMNS: Columns<Decoding & Pick<Request, 'sameIn'>> = {
  ...DUEL_COLUMNS,
  Runs: ({ runs }) => String(runs),
  'Same on both': ({ sameIn }) => sameIn,
};

export const runTransformersSuite: Suite = (words, options) => {
  const cases = chooseCases(words, CASES);
  return withBrowser('transformers', options, async (measure: Measure<Request, Decoding>) => {
    const race = async ({ prepare, sameIn }: (typeof cases)[number]) =>
      measure({ ...options, ...(await prepare()), sameIn });
    const rows = await tabulate(cases, race, COLUMNS, options);
    const means = summarise(rows, options);
    options.print('ms: the time in the runtime for one text, in that many runs.');
    return { means, rows };
  });
};
