import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

test('docs/operators.md lists what the importers have', () => {
  const script = fileURLToPath(new URL('../../scripts/operator-docs.ts', import.meta.url));
  const { status, stderr } = spawnSync(process.execPath, [script, '--check'], { encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});
