// Semantic search: MiniLM turns each sentence into a vector, and the nearest ones answer the query.
// Usage: search.ts MODEL.onnx TOKENIZER.json [QUERY...]
import { readFile } from 'node:fs/promises';

import { Tokenizer } from '@huggingface/tokenizers';
import { loadModel, mean, mul, normalize, runtimeInfo, sum, type Tensor, tensor } from 'lanewise';

const DEFAULT_QUERY = 'What should I cook tonight?';

const SENTENCES = [
  'The central bank raised interest rates again.',
  'This pasta recipe makes a quick dinner for two.',
  'Jupiter has dozens of moons.',
  'Roast the vegetables with garlic and olive oil.',
  'The goalkeeper saved a penalty in the last minute.',
  'Our train to Lisbon leaves at dawn.',
];

const [modelPath, tokenizerPath, ...words] = process.argv.slice(2);
if (!modelPath || !tokenizerPath) throw new Error('Run this with "npm start".');
const query = words.join(' ') || DEFAULT_QUERY;

const tokenizer = new Tokenizer(JSON.parse(await readFile(tokenizerPath, 'utf8')) as object, {});

const loadStart = performance.now();
const model = await loadModel(modelPath);
const loadTime = performance.now() - loadStart;

/** A sentence's meaning as a unit vector: the direction of the mean of its tokens' vectors. */
async function embed(sentence: string): Promise<Tensor> {
  const { ids } = tokenizer.encode(sentence);
  const row = (values: number[]) => tensor([values], { dtype: 'int64' });
  const { last_hidden_state: tokens } = await model.run<{ last_hidden_state: Tensor }>({
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    token_type_ids: row(ids.map(() => 0)),
  });
  return normalize(mean(tokens, 1));
}

const runStart = performance.now();
const target = await embed(query);
const ranking = [];
for (const sentence of SENTENCES) {
  const cosine = sum(mul(target, await embed(sentence)));
  ranking.push({ sentence, similarity: Number(cosine.toArray()) });
}
const runTime = performance.now() - runStart;
await model.dispose();

console.log(`\nSentences closest in meaning to "${query}":\n`);
for (const { sentence, similarity } of ranking.sort((a, b) => b.similarity - a.similarity)) {
  console.log(`${similarity.toFixed(2).padStart(7)}  ${sentence}`);
}
console.log(
  `\nMiniLM-L6 loaded in ${loadTime.toFixed(0)} ms and read ${SENTENCES.length + 1} sentences ` +
    `in ${runTime.toFixed(0)} ms, on ${runtimeInfo().simd} SIMD.`,
);
