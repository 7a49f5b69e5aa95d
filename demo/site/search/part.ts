import {
  type Batcher,
  concat,
  createBatcher,
  matmul,
  type Tensor,
  topk,
  transpose,
} from 'lanewise';

import { formatTime } from '../../../cli/format.ts';
import { timed } from '../../../cli/measure.ts';
import { bar, byId, element } from '../dom.ts';
import { type Task, Tasks } from '../tasks.ts';
import { type Embedder, loadEmbedder } from './embedder.ts';
import { SAMPLE_TEXT } from './sample-text.ts';

const MATCHES = 6;
const BATCHES_SHOWN = 16;
/** How long typing must pause before the text is read again. */
const PAUSE_MS = 400;

interface Index {
  sentences: string[];
  /** A column for each sentence. */
  vectors: Tensor;
}

const indexing = new Tasks(byId('search-status'));
const asking = new Tasks(byId('query-status'));
const text = byId('text', HTMLTextAreaElement);
const query = byId('query', HTMLInputElement);

let embedder: Embedder | undefined;
let index: Index | undefined;
let maxBatchSize = 8;

function sentencesOf(passage: string): string[] {
  const segments = new Intl.Segmenter('en', { granularity: 'sentence' }).segment(passage);
  return Array.from(segments, ({ segment }) => segment.trim()).filter(Boolean);
}

function batchColumn(size: number): HTMLLIElement {
  const column = element('li', '', String(size));
  column.style.setProperty('--fraction', String(size / maxBatchSize));
  return column;
}

/** Gives a function to call at each answer. Those of one batch all come before the next starts. */
function watchBatches(batcher: Batcher, total: number, { report }: Task): () => void {
  const start = performance.now();
  const sizes = new Map<number, number>();
  let answered = 0;
  return () => {
    const { batches } = batcher.stats;
    sizes.set(batches, (sizes.get(batches) ?? 0) + 1);
    answered++;
    byId('batches').replaceChildren(...[...sizes.values()].slice(-BATCHES_SHOWN).map(batchColumn));
    byId('sentence-count').textContent = String(answered);
    byId('batch-count').textContent = String(batches);
    const seconds = (performance.now() - start) / 1000;
    byId('sentence-rate').textContent = (answered / seconds).toFixed(0);
    report(`Reading sentence ${answered} of ${total}`, answered / total);
  };
}

async function readText(task: Task): Promise<void> {
  index = undefined;
  const { model, embed } = (embedder ??= await loadEmbedder(task));
  const sentences = sentencesOf(text.value);
  const batcher = createBatcher(model, { maxBatchSize, maxQueued: Infinity });
  const onAnswer = watchBatches(batcher, sentences.length, task);
  const rows = await Promise.all(
    sentences.map(async (sentence) => {
      const row = await embed(batcher, sentence, task.signal);
      onAnswer();
      return row;
    }),
  );
  if (rows.length > 0) index = { sentences, vectors: transpose(concat(rows, 0)) };
  ask();
}

function showMatches(matches: HTMLLIElement[], note: string): void {
  byId('matches').replaceChildren(...matches);
  byId('query-note').textContent = note;
}

async function search({ signal }: Task): Promise<void> {
  if (!embedder || !index || query.value.trim() === '') {
    showMatches([], 'Matches show here, once there is a question and a text to search.');
    return;
  }
  const [{ model, embed }, { sentences, vectors }] = [embedder, index];
  const [{ values, indices }, milliseconds] = await timed(async () => {
    const similarities = matmul(await embed(model, query.value, signal), vectors);
    return topk(similarities, Math.min(MATCHES, sentences.length));
  });
  const matches = Array.from(values.data as Float32Array, (similarity, rank) =>
    bar(sentences[Number(indices.data[rank])] ?? '', similarity.toFixed(2), similarity),
  );
  showMatches(
    matches,
    `Ranked ${sentences.length} sentences by cosine similarity in ${formatTime(milliseconds)}.`,
  );
}

function ask(): void {
  asking.start('Could not search', search);
}

function read(): void {
  indexing.start('Could not read the text', readText);
}

/** A change does not start the download over: the text is read when that ends. */
function readAgain(): void {
  if (embedder) read();
}

export function startSearch(): void {
  let pause: number | undefined;
  text.addEventListener('input', () => {
    clearTimeout(pause);
    pause = window.setTimeout(readAgain, PAUSE_MS);
  });
  byId('batch-limits').addEventListener('change', ({ target }) => {
    maxBatchSize = Number((target as HTMLInputElement).value);
    readAgain();
  });
  query.addEventListener('input', ask);
  for (const suggestion of byId('suggestions').children) {
    suggestion.addEventListener('click', () => {
      query.value = suggestion.textContent;
      ask();
    });
  }
  text.value = SAMPLE_TEXT;
  ask();
  read();
}
