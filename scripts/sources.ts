import { existsSync } from 'node:fs';

import { fromRoot } from './paths.ts';
import { run } from './process.ts';

/** The project's own files that match these patterns, committed or not, relative to its root. */
export async function listFiles(...patterns: string[]): Promise<string[]> {
  const flags = ['-z', '--cached', '--others', '--exclude-standard'];
  const listing = await run('git', ['ls-files', ...flags, '--', ...patterns], {
    output: 'capture',
  });
  return listing.split('\0').filter((file) => file !== '' && existsSync(fromRoot(file)));
}

export function listCppFiles(): Promise<string[]> {
  return listFiles('*.cpp', '*.h');
}
