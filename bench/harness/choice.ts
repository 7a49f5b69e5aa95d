import {
  CATALOGUE,
  HEADLINE_MODELS,
  isModelName,
  type ModelName,
  NAMED_MODELS,
  type Peer,
  UNSEEN_MODELS,
} from '../../scripts/models/catalogue.ts';
import { ensureModel, ensureModels } from '../../scripts/models/files.ts';
import { ScriptError } from '../../scripts/process.ts';
import { urlOf } from './browser.ts';
import type { Options } from './suite.ts';

export const MODEL_GROUPS: Record<string, readonly ModelName[]> = {
  headline: HEADLINE_MODELS,
  named: NAMED_MODELS,
  unseen: UNSEEN_MODELS,
};

const PEER_FOR = { onnx: 'onnxruntime-web', tflite: 'LiteRT' } as const;

export interface ChosenModel {
  name: ModelName;
  peer: Peer;
  url: string;
}

function expand(word: string): readonly ModelName[] {
  if (isModelName(word)) return [word];
  if (Object.hasOwn(MODEL_GROUPS, word)) return MODEL_GROUPS[word] ?? [];
  const known = [...Object.keys(MODEL_GROUPS), ...Object.keys(CATALOGUE)];
  throw new ScriptError(`There is no model or group called "${word}". Try ${known.join(', ')}.`);
}

/** Fetches or exports the models that the words name, or else the usual ones. */
export async function chooseModels(
  words: readonly string[],
  usual: readonly ModelName[],
  { format }: Options,
): Promise<ChosenModel[]> {
  const names = (words.length > 0 ? words.flatMap(expand) : usual).filter(
    (name) => !format || CATALOGUE[name].peer === PEER_FOR[format],
  );
  await ensureModels(names);
  return Promise.all(
    names.map(async (name) => ({
      name,
      peer: CATALOGUE[name].peer,
      url: urlOf(await ensureModel(name)),
    })),
  );
}

/** The cases whose names hold one of the words, or all of them if there is no word. */
export function chooseCases<Case extends { name: string }>(
  words: readonly string[],
  cases: readonly Case[],
): Case[] {
  const matches = (name: string) => words.length === 0 || words.some((word) => name.includes(word));
  const chosen = cases.filter(({ name }) => matches(name));
  if (chosen.length === 0) throw new ScriptError(`No case matches ${words.join(', ')}.`);
  return chosen;
}
