import { readFile } from 'node:fs/promises';

import { run } from '../../job.js';

export const dynamic = 'force-dynamic';

export default async function Page() {
  return <output>{await run(await readFile('job.json', 'utf8'))}</output>;
}
