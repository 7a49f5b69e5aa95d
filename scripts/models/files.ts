import { mkdirSync, statSync } from 'node:fs';

import { fromRoot } from '../paths.ts';
import { announce, finishAll, run } from '../process.ts';
import { ensurePython } from '../python.ts';
import { CATALOGUE, type ModelName } from './catalogue.ts';
import { ensureHubFile } from './hub.ts';

const EXPORT_SCRIPT = fromRoot('scripts/models/export.py');
const EXPORT_FOLDER = fromRoot('.cache/models');

function exportedPath(name: ModelName): string {
  return `${EXPORT_FOLDER}/${name}.onnx`;
}

function needsExport(name: ModelName): boolean {
  if (CATALOGUE[name].source.from !== 'export.py') return false;
  const exportedAt = statSync(exportedPath(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return exportedAt < statSync(EXPORT_SCRIPT).mtimeMs;
}

async function exportStale(names: readonly ModelName[]): Promise<void> {
  const stale = names.filter(needsExport);
  if (stale.length === 0) return;
  const python = await ensurePython();
  announce(`Exporting ${stale.join(', ')}`);
  mkdirSync(EXPORT_FOLDER, { recursive: true });
  await run(python, [EXPORT_SCRIPT, EXPORT_FOLDER, ...stale]);
}

/** Downloads or exports a model unless it is cached, and returns its path. */
export async function ensureModel(name: ModelName): Promise<string> {
  const { source } = CATALOGUE[name];
  switch (source.from) {
    case 'hub':
      return ensureHubFile(source.repository, source.file);
    case 'npm':
      return fromRoot('node_modules', source.file);
    case 'export.py':
      await exportStale([name]);
      return exportedPath(name);
  }
}

/** Fills the cache with several models, starting PyTorch only once. */
export async function ensureModels(names: readonly ModelName[]): Promise<void> {
  await exportStale(names);
  await finishAll(names.map(ensureModel));
}
