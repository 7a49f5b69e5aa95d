import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

import { fromRoot } from '../../scripts/paths.ts';
import { useFolder } from '../support/folder.js';

const inFolder = useFolder();

/** Puts a file where `lanewise` runs, and returns its name. */
export function saved(name, bytes) {
  writeFileSync(inFolder(name), bytes);
  return name;
}

export function lanewise(...args) {
  const options = { cwd: inFolder(), encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [fromRoot('dist/cli.js'), ...args],
    options,
  );
  return { status, stdout, stderr };
}

/** What a command that succeeds prints with `--json`. */
export function reportOf(...args) {
  const { status, stdout, stderr } = lanewise(...args, '--json');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}
