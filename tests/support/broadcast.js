/** Pairs of shapes that broadcast, one for each way in which dimensions collapse. */
export const BROADCAST_PAIRS = [
  [[], []],
  [[37], [37]],
  [[2, 3, 7], []],
  [[], [5, 9]],
  [[1], [2, 1, 3]],
  [[4, 19], [19]],
  [
    [6, 1],
    [6, 13],
  ],
  [
    [5, 1],
    [1, 6],
  ],
  [
    [2, 5, 3, 4],
    [5, 1, 1],
  ],
  [
    [2, 3, 4, 9],
    [2, 1, 1, 9],
  ],
  [
    [3, 1, 4, 1, 2],
    [2, 1, 5, 1],
  ],
];
