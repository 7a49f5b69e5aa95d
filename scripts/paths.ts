import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** The absolute form of a path inside the project. */
export function fromRoot(...segments: string[]): string {
  return join(root, ...segments);
}
