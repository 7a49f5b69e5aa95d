import type { Options } from './suite.ts';
import { type Case, type Columns, rounded, sum, times } from './table.ts';

export interface Duel {
  milliseconds: number;
  peerMilliseconds: number;
}

export function speedup({ milliseconds, peerMilliseconds }: Duel): number {
  return peerMilliseconds / milliseconds;
}

export const DUEL_COLUMNS: Columns<Duel> = {
  ms: ({ milliseconds }) => rounded(milliseconds),
  'Peer ms': ({ peerMilliseconds }) => rounded(peerMilliseconds),
  Speedup: (duel) => times(speedup(duel)),
};

/** Prints the geometric mean and the worst row against each peer, and returns the means. */
export function summarise(
  rows: readonly (Case & Duel)[],
  { print }: Options,
): Record<string, number> {
  const peers = [...new Set(rows.map(({ peer }) => peer))];
  const groups = peers.map((name) => ({ name, group: rows.filter(({ peer }) => peer === name) }));
  if (peers.length > 1) groups.push({ name: 'both', group: [...rows] });

  const means = groups.map(({ name, group }) => {
    const mean = Math.exp(sum(group.map(speedup).map(Math.log)) / group.length);
    const worst = group.reduce((a, b) => (speedup(b) < speedup(a) ? b : a));
    if (group.length > 1) {
      const least = `at least ${times(speedup(worst))} (${worst.name})`;
      print(`Against ${name}: ${times(mean)} by geometric mean of ${group.length}, ${least}.`);
    }
    return [name, mean] as const;
  });
  return Object.fromEntries(means);
}
