import { join } from 'node:path';

import { run } from './process.ts';

/** Writes the tarball that npm would publish, from `dist/` as it is, and returns its path. */
export async function packInto(folder: string): Promise<string> {
  const args = ['pack', '--silent', '--ignore-scripts', '--pack-destination', folder];
  return join(folder, (await run('npm', args, { output: 'capture' })).trim());
}
