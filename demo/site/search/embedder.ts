import { Tokenizer } from '@huggingface/tokenizers';
import {
  type Batcher,
  init,
  loadModel,
  mean,
  type Model,
  normalize,
  slice,
  tensor,
  type Tensor,
} from 'lanewise';

import { download, MINILM, MINILM_TOKENIZER } from '../files.ts';
import { loadingIn, type Task } from '../tasks.ts';

/** Only requests of one length share a batch, so sentences are padded to a multiple of this. */
const TOKEN_STEP = 16;
const MOST_TOKENS = 256;

export interface Embedder {
  model: Model;
  /** A sentence's meaning, as a row of unit length. */
  embed: (runner: Model | Batcher, sentence: string, signal?: AbortSignal) => Promise<Tensor>;
}

export async function loadEmbedder(task: Task): Promise<Embedder> {
  const loading = loadingIn(task, 'MiniLM');
  // The model runs in the worker, but the eager operators below need this thread's core.
  const [vocabulary] = await Promise.all([download(MINILM_TOKENIZER, task.signal), init()]);
  const tokenizer = new Tokenizer((await vocabulary.json()) as object, {});
  const model = await loadModel(MINILM, { ...loading, worker: true, cache: true });

  const embed: Embedder['embed'] = async (runner, sentence, signal) => {
    const ids = tokenizer.encode(sentence).ids.slice(0, MOST_TOKENS);
    const length = Math.ceil(ids.length / TOKEN_STEP) * TOKEN_STEP;
    const padded = (values: number[]) =>
      tensor([Array.from({ length }, (_, index) => values[index] ?? 0)], { dtype: 'int64' });
    const feeds = {
      input_ids: padded(ids),
      attention_mask: padded(ids.map(() => 1)),
      token_type_ids: padded([]),
    };
    const { last_hidden_state: tokens } = await runner.run<{ last_hidden_state: Tensor }>(feeds, {
      signal,
    });
    return normalize(mean(slice(tokens, [0, 0], [1, ids.length]), 1));
  };
  return { model, embed };
}
