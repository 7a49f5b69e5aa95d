import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Makes an empty folder for the tests around the call. Gives a function for paths inside it. */
export function useFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'lanewise-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (...segments) => join(folder, ...segments);
}
