// The browser side of the eager suite.
import { init, type Simd } from 'lanewise';

import type { Case } from './cases.ts';
import { raceDeduplication } from './deduplication.ts';
import { raceOperator } from './operators.ts';

export interface Request {
  row: Case | 'deduplication';
  simd?: Simd;
}

/** Two times in milliseconds, whose ratio is the result: ours and the peer's, or few and many. */
export type Times = [first: number, second: number];

export default async function measure({ row, simd }: Request): Promise<Times> {
  await init({ simd });
  if (row === 'deduplication') return raceDeduplication().then(({ few, many }) => [few, many]);
  return raceOperator(row).then(({ ours, peer }) => [ours, peer]);
}
