import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { fromRoot } from '../../scripts/paths.ts';

const folder = mkdtempSync(join(tmpdir(), 'lanewise-cli-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Puts a file where `lanewise` runs, and returns its name. */
export function saved(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return name;
}

export function lanewise(...args) {
  const options = { cwd: folder, encoding: 'utf8' };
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
