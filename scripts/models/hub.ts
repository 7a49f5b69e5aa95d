import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

import { makeOnce } from '../once.ts';
import { fromRoot } from '../paths.ts';
import { announce, ScriptError } from '../process.ts';
import type { HubRepository } from './catalogue.ts';

async function download(url: string, path: string): Promise<void> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  // Renamed when whole, so that an interrupted download leaves nothing that looks finished.
  const unfinished = `${path}.${process.pid}.partial`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(unfinished, new Uint8Array(await response.arrayBuffer()));
  await rename(unfinished, path);
}

/** Downloads a file from the Hugging Face hub unless it is cached, and returns its path. */
export function ensureHubFile({ name, revision }: HubRepository, file: string): Promise<string> {
  const path = fromRoot('.cache/hub', name, revision, file);
  return makeOnce(path, async () => {
    if (existsSync(path)) return path;
    const url = `https://huggingface.co/${name}/resolve/${revision}/${file}`;
    announce(`Downloading ${file} of ${name}`);
    await download(url, path).catch((cause: unknown) => {
      throw new ScriptError(`Could not download ${url} (${String(cause)}). Save it as ${path}.`);
    });
    return path;
  });
}

/** The same for several files. Gives their paths by their names. */
export async function ensureHubFiles(
  repository: HubRepository,
  files: readonly string[],
): Promise<Record<string, string>> {
  const find = async (file: string) => [file, await ensureHubFile(repository, file)] as const;
  return Object.fromEntries(await Promise.all(files.map(find)));
}
