import { writeFile } from 'node:fs/promises';

import { API_PAGE, apiReference } from '../api-reference.ts';
import { build } from '../build.ts';
import { operatorReference, OPERATORS_PAGE } from '../operator-reference.ts';

/** Writes the pages that are generated. */
export default async function docs(): Promise<void> {
  await build();
  await writeFile(API_PAGE, await apiReference());
  await writeFile(OPERATORS_PAGE, await operatorReference());
}
