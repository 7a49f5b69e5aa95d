// The API reference is the package's declarations, gathered by topic.
import { relative } from 'node:path';

import { format, resolveConfig } from 'prettier';
import ts from 'typescript';

import { fromRoot } from './paths.ts';

export const API_PAGE = fromRoot('docs/api.md');

/** A declaration goes under the first title that matches the name of its file. */
const TOPICS: Record<string, RegExp> = {
  'Loading a model': /^(load|source|external)$/,
  'Running a model': /^(model|signature)$/,
  'Inspecting a file': /^inspect$/,
  Batching: /^batch/,
  'The runtime': /^instance$/,
  Errors: /^errors$/,
  Tensors: /^(tensor|create|dtype|values|annotations)$/,
  'Elementwise operators': /elementwise$/,
  'Making and moving': /(generate|shaping)$/,
  'Along axes': /(reductions|call)$/,
  Layers: /(layers|detection)$/,
  Images: /image$/,
  'Quantisation and promotion': /(quantization|promotion)$/,
  Other: /./,
};

const INTRODUCTION = `# API reference

\`npm run docs\` writes this page from the package's types. What is marked \`export\` can be imported
from \`lanewise\`, and the other types only serve those. \`lanewise/onnxruntime\` has
[a page of its own](from-onnxruntime.md).`;

const moduleOf = (node: ts.Node): string =>
  relative(fromRoot('dist'), node.getSourceFile().fileName).replace('.d.ts', '');

/** Classes come first, then functions, and then the types that serve them. */
function rankOf(node: ts.Node): number {
  if (ts.isClassDeclaration(node)) return 0;
  return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) ? 2 : 1;
}

/** The statements that declare the exports, and then the package's other types that those name. */
function findStatements(): { exported: Set<ts.Node>; all: ts.Node[] } {
  const entry = fromRoot('dist/index.d.ts');
  const program = ts.createProgram([entry], {
    module: ts.ModuleKind.NodeNext,
    noLib: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const statementsOf = (symbol: ts.Symbol | undefined): ts.Node[] => {
    const target =
      symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return (target?.declarations ?? []).flatMap(
      (node) => ts.findAncestor(node, ({ parent }) => ts.isSourceFile(parent)) ?? [],
    );
  };
  const source = program.getSourceFile(entry);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${entry} is not built.`);

  const exported = new Set(checker.getExportsOfModule(module).flatMap(statementsOf));
  const all = new Set(exported);
  const addNamed = (node: ts.Node): void => {
    if (ts.isComputedPropertyName(node)) return;
    if (ts.isIdentifier(node))
      for (const named of statementsOf(checker.getSymbolAtLocation(node))) all.add(named);
    node.forEachChild(addNamed);
  };
  for (const statement of all) addNamed(statement);
  const inOrder = [...all].sort(
    (a, b) =>
      rankOf(a) - rankOf(b) || moduleOf(a).localeCompare(moduleOf(b), 'en') || a.pos - b.pos,
  );
  return { exported, all: inOrder };
}

function textOf(statement: ts.Node, isExported: boolean): string {
  return statement
    .getFullText()
    .trim()
    .replace(/^(export )?(declare )?(?=[a-z])/m, isExported ? 'export ' : '')
    .replace(/^ *#private;\n/m, '')
    .replace('[DISPOSE]', '[Symbol.dispose]')
    .replace('[ASYNC_DISPOSE]', '[Symbol.asyncDispose]');
}

/** The text of the page, for the declarations that are in `dist/`. */
export async function apiReference(): Promise<string> {
  const { exported, all } = findStatements();
  const topicOf = (node: ts.Node) =>
    Object.values(TOPICS).find((topic) => topic.test(moduleOf(node)));
  const sections = Object.entries(TOPICS).flatMap(([title, topic]) => {
    const texts = all
      .filter((node) => topicOf(node) === topic)
      .map((node) => textOf(node, exported.has(node)));
    // One-line declarations stand together, and the others apart.
    const code = texts.map((text) => (text.includes('\n') ? `\n${text}\n` : text)).join('\n');
    return texts.length > 0 ? `## ${title}\n\n\`\`\`ts\n${code.trim()}\n\`\`\`` : [];
  });
  const style = await resolveConfig(API_PAGE);
  return format([INTRODUCTION, ...sections].join('\n\n'), { ...style, parser: 'markdown' });
}
