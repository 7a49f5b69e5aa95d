// The page of operators comes from the importers' tables, and from the tests' lists of refusals.
import { readdir, readFile } from 'node:fs/promises';

import { fromRoot } from './paths.ts';

interface Refusal {
  operators: string[];
  reason: string;
  cases?: string[];
}

export const OPERATORS_PAGE = fromRoot('docs/operators.md');
const TABLE_ENTRY = /^ {4}\{"([\w.]+)",/gm;

const read = (path: string): Promise<string> => readFile(fromRoot(path), 'utf8');
const listed = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');

async function operatorsOf(format: string): Promise<string[]> {
  const folder = `src/formats/${format}`;
  const files = (await readdir(fromRoot(folder))).filter((file) => /^lower_.*\.cpp$/.test(file));
  const sources = await Promise.all(files.map((file) => read(`${folder}/${file}`)));
  return [...sources.join('').matchAll(TABLE_ENTRY)].map(([, name = '']) => name).sort();
}

async function refusalsOf(format: string): Promise<string> {
  const refusals = JSON.parse(await read(`tests/${format}/refused.json`)) as Refusal[];
  const item = ({ operators, reason, cases = [] }: Refusal): string =>
    `- ${listed(operators)}${cases.length > 0 ? ` (${String(cases.length)} node tests)` : ''}: ${reason}`;
  return refusals.map(item).join('\n');
}

function byDomain(operators: string[]): string {
  const domainOf = (name: string): string => name.slice(0, Math.max(name.lastIndexOf('.'), 0));
  const section = (domain: string): string => {
    const own = operators.filter((name) => domainOf(name) === domain);
    const names = own.map((name) => name.slice(name.lastIndexOf('.') + 1));
    return `### ${domain || 'Default domain'}\n\n${listed(names)}`;
  };
  return [...new Set(operators.map(domainOf))].map(section).join('\n\n');
}

/** The text of the page. */
export const operatorReference = async (): Promise<string> => `# Operators

\`npm run docs\` writes this page from the importers' tables. A model that uses any
other operator is refused at load, with the code \`UNSUPPORTED\` and a list of all that it lacks.

## ONNX

${byDomain(await operatorsOf('onnx'))}

### Refused

${await refusalsOf('onnx')}

### Limits

Each of these is refused by name too:

- float64 in convolutions, pools, \`LRN\`, interpolating \`Resize\`, \`GridSample\`, \`RoiAlign\` and the recurrent layers.
- The outputs \`saved_mean\` and \`saved_var\` of \`BatchNormalization\`, and the statistics of the skip layer normalisations.
- \`BitCast\` of types narrower than a byte.
- The \`PROBIT\` transform in \`ai.onnx.ml\`.
- In \`com.microsoft\` attention: shared past and present buffers outside \`GroupQueryAttention\`, beam indirection, attention sinks, quantised caches, and \`do_rotary\` on \`Attention\`.

Random operators have a stream of their own, so a seed repeats Lanewise's numbers and no other runtime's.

## TFLite

${listed(await operatorsOf('tflite'))}

### Refused

${await refusalsOf('tflite')}
`;
