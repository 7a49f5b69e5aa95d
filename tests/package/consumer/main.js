import { readFile, writeFile } from 'node:fs/promises';

import { run } from './job.js';

await writeFile('result.json', await run(await readFile('job.json', 'utf8')));
