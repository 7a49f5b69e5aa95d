// The entry point of every npm script. It is plain JavaScript because in a fresh clone nothing is
// installed yet that could run TypeScript.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

/**
 * The packages of an npm lock file, by their folder.
 * @param {string} path
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function lockedPackages(path) {
  const file = new URL(path, root);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-return, @typescript-eslint/no-unsafe-member-access -- npm's own format
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

function dependenciesAreCurrent() {
  const installed = lockedPackages('node_modules/.package-lock.json');
  return Object.entries(lockedPackages('package-lock.json')).every(
    ([folder, { version, optional }]) =>
      folder === '' || optional === true || installed[folder]?.version === version,
  );
}

if (!dependenciesAreCurrent()) {
  // An outer npm hands its flags down through the environment, so `npm pack --dry-run` or
  // `--omit=dev` would otherwise install nothing. Stdout is left to the outer command.
  const flags = ['--ignore-scripts', '--include=dev', '--no-dry-run', '--no-global', '--no-json'];
  const { status } = spawnSync('npm', ['ci', ...flags], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const { register } = await import('tsx/esm/api');
register();
const { runCommand } = await import('./commands/index.ts');
await runCommand(process.argv.slice(2));
