import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

const started = new Map<string, Promise<string>>();

/** Makes the file or folder at `path`. Callers that ask for the same one share the work. */
export function makeOnce(path: string, make: () => Promise<string>): Promise<string> {
  const work = started.get(path) ?? make();
  started.set(path, work);
  return work;
}

/**
 * Has `install` fill the folder of `stampFile` afresh, unless that file already holds `stamp`. The
 * stamp is written last, so an interrupted install starts over.
 */
export async function installUnlessStamped(
  stampFile: string,
  stamp: string,
  install: () => Promise<void>,
): Promise<void> {
  if (existsSync(stampFile) && (await readFile(stampFile, 'utf8')) === stamp) return;
  await rm(dirname(stampFile), { recursive: true, force: true });
  await install();
  await writeFile(stampFile, stamp);
}
