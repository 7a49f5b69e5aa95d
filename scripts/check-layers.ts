import { readFileSync } from 'node:fs';

import { fromRoot } from './paths.ts';
import { ScriptError } from './process.ts';
import { listCppFiles } from './sources.ts';

/** A folder includes only from itself and from the rows above its own. */
const ROWS = [
  ['src/base'],
  ['src/simd', 'src/parallel'],
  ['src/tensor'],
  ['src/kernels'],
  ['src/graph'],
  ['src/ops'],
  ['src/passes'],
  ['src/formats'],
  ['src/formats/onnx', 'src/formats/tflite'],
  ['src/runtime'],
  ['bindings'],
];

const LAYERS = ROWS.flatMap((folders, row) => folders.map((folder) => ({ folder, row })));
type Layer = (typeof LAYERS)[number];

const INCLUDE = /^\s*#\s*include\s*["<]([^">]+)[">]/gm;
const INTRINSICS = /^(wasm_simd128\.h$|simde\/)/;

function layerOf(path: string): Layer | undefined {
  return LAYERS.findLast(({ folder }) => path.startsWith(`${folder}/`));
}

function whyForbidden(from: Layer, header: string): string | undefined {
  if (header.split('/').includes('..')) return 'write the path from src/, without ".."';
  if (INTRINSICS.test(header) && from.folder !== 'src/simd') return 'only src/simd has intrinsics';
  const to = layerOf(`src/${header}`) ?? layerOf(header);
  if (to && to !== from && to.row >= from.row) return `${to.folder} is not above ${from.folder}`;
  return undefined;
}

function findViolations(file: string): string[] {
  const layer = layerOf(file);
  if (!layer) return [`${file} is in no layer: add its folder to scripts/check-layers.ts`];
  const includes = readFileSync(fromRoot(file), 'utf8').matchAll(INCLUDE);
  return [...includes].flatMap(([, header = '']) => {
    const reason = whyForbidden(layer, header);
    return reason === undefined ? [] : [`${file} includes ${header}: ${reason}`];
  });
}

export async function checkLayers(): Promise<void> {
  const core = (await listCppFiles()).filter((file) => /^(src|bindings)\//.test(file));
  const violations = core.flatMap(findViolations);
  if (violations.length > 0) throw new ScriptError(violations.join('\n'));
}
