import { existsSync, mkdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

import { fromRoot } from '../paths.ts';
import { announce, finishAll, run, ScriptError } from '../process.ts';
import { ensurePython } from '../python.ts';
import { CATALOGUE, type Form, type ModelName } from './catalogue.ts';
import { ensureHubFile } from './hub.ts';

const EXPORT_SCRIPTS = ['export.py', 'export_large.py', 'export_unseen.py'];
const CONVERT_SCRIPT = fromRoot('scripts/models/convert.py');
const BOUNDARY_SCRIPT = fromRoot('scripts/models/float_boundary.py');
const EXPORT_FOLDER = fromRoot('.cache/models');

/** A folder of public TFLite models that no package carries. It may not exist. */
export const SHARED_MODELS = resolve(process.env.LANEWISE_MODELS ?? fromRoot('../shared/models'));

function exportedPath(name: ModelName): string {
  return `${EXPORT_FOLDER}/${name}.onnx`;
}

function isStale(path: string, script: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < statSync(script).mtimeMs;
}

/** Makes a smaller form of a float32 ONNX file beside it, and returns its path. */
export async function ensureConverted(form: Form, original: string): Promise<string> {
  const path = original.replace(/\.onnx$/, `.${form}.onnx`);
  if (isStale(path, CONVERT_SCRIPT)) {
    announce(`Converting ${basename(original)} to ${form}`);
    await run(await ensurePython(), [CONVERT_SCRIPT, form, original, path]);
  }
  return path;
}

/** A link inside the project, from where the benchmark's server can reach it. */
function linkShared(file: string): string {
  const original = join(SHARED_MODELS, file);
  if (!existsSync(original)) {
    throw new ScriptError(`There is no ${original}. Set LANEWISE_MODELS to its folder.`);
  }
  const link = join(EXPORT_FOLDER, file);
  if (!existsSync(link)) {
    mkdirSync(EXPORT_FOLDER, { recursive: true });
    // Renamed into place, since another test process may be making the same link.
    const own = `${link}.${process.pid}`;
    symlinkSync(original, own);
    renameSync(own, link);
  }
  return link;
}

async function ensureFloatBoundary(file: string): Promise<string> {
  const original = linkShared(file);
  const path = original.replace(/\.tflite$/, '.float-boundary.tflite');
  if (isStale(path, BOUNDARY_SCRIPT)) {
    await run(await ensurePython(), [BOUNDARY_SCRIPT, original, path]);
  }
  return path;
}

async function exportStale(names: readonly ModelName[]): Promise<void> {
  for (const file of EXPORT_SCRIPTS) {
    const script = fromRoot('scripts/models', file);
    const stale = names.filter(
      (name) => CATALOGUE[name].source.from === file && isStale(exportedPath(name), script),
    );
    if (stale.length === 0) continue;
    const python = await ensurePython();
    announce(`Exporting ${stale.join(', ')}`);
    mkdirSync(EXPORT_FOLDER, { recursive: true });
    await run(python, [script, EXPORT_FOLDER, ...stale]);
  }
}

/** Downloads or exports a model unless it is cached, and returns its path. */
export async function ensureModel(name: ModelName): Promise<string> {
  const { source } = CATALOGUE[name];
  switch (source.from) {
    case 'hub':
      return ensureHubFile(source.repository, source.file);
    case 'npm':
      return fromRoot('node_modules', source.file);
    case 'shared':
      return linkShared(source.file);
    case 'float_boundary.py':
      return ensureFloatBoundary(source.file);
    case 'convert.py': {
      const { repository, file } = source.original;
      return ensureConverted(source.form, await ensureHubFile(repository, file));
    }
    case 'export.py':
    case 'export_large.py':
    case 'export_unseen.py':
      await exportStale([name]);
      return exportedPath(name);
  }
}

/** Fills the cache with several models, starting PyTorch only once. */
export async function ensureModels(names: readonly ModelName[]): Promise<void> {
  await exportStale(names);
  await finishAll(names.map(ensureModel));
}
