// Finds the files that a model keeps its weights in. Their names come from the model, which is not
// trusted to say what else may be read.

import { LanewiseError, show, tagOf } from './errors.ts';
import { fileHost } from './host.ts';
import { explained, locationOf, type ModelSource, readBytes, type Reading } from './source.ts';

export type ExternalData = Readonly<Record<string, ModelSource>>;

const ADVICE = 'pass it in the option externalData';

/** @internal The path or URL that a model came from, if it has one with a folder. */
export function originOf(source: ModelSource): string | undefined {
  const origin =
    tagOf(source) === 'Response' ? (source as Response).url : (locationOf(source) ?? '');
  return /^(data:|blob:|$)/i.test(origin) ? undefined : origin;
}

async function readInFolder(
  host: NodeJS.Process,
  model: string,
  segments: string[],
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const files = host.getBuiltinModule('node:fs/promises');
  const path = host.getBuiltinModule('node:path');
  const { fileURLToPath } = host.getBuiltinModule('node:url');
  const modelPath = model.startsWith('file:') ? fileURLToPath(model) : model;
  const folder = await files.realpath(path.dirname(modelPath));
  const file = await files.realpath(path.join(folder, ...segments));
  if (!file.startsWith(path.join(folder, path.sep))) {
    throw new Error(`a link leads out of the model's folder; if you trust it, ${ADVICE}`);
  }
  return files.readFile(file, { signal });
}

/** @internal */
export async function readExternal(
  location: string,
  origin: string | undefined,
  given: ExternalData,
  reading: Reading,
): Promise<Uint8Array> {
  const plain = (name: string): string => name.replace(/^(\.\/)+/, '');
  const passed = Object.entries(given).find(([name]) => plain(name) === plain(location));
  if (passed) return readBytes(passed[1], reading);

  const what = `external data ${show(location)}`;
  const segments = location.split(/[/\\]/);
  if (segments[0] === '' || segments.includes('..') || /^[a-z]+:/i.test(location)) {
    throw new LanewiseError('INVALID_MODEL', `${what} is not inside the model's folder`);
  }
  if (origin === undefined) {
    throw new LanewiseError('LOAD_FAILED', `the model needs ${what}; ${ADVICE}`);
  }
  const { signal } = reading;
  const host = fileHost(origin);
  if (host) return explained(what, readInFolder(host, origin, segments, signal), signal);
  const folder = origin.replace(/[?#].*/s, '').replace(/[^/]*$/, '');
  return readBytes(folder + segments.map(encodeURIComponent).join('/'), reading);
}
