// `npm run test:git` runs this.
import { pathToFileURL } from 'node:url';

import { root } from '../../scripts/paths.ts';
import { useProject } from './install.js';

const HOUR = 3_600_000;

const project = useProject({ from: () => `git+${pathToFileURL(root)}`, timeout: HOUR });

test('npm builds a package from the repository that runs models', async () => {
  expect(await project.runJob(['node', 'main.js'])).toEqual({ simd: 'relaxed', threads: 2 });
});
