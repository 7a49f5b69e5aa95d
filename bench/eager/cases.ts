/** The operators that both libraries have, on float32 inputs. */
export type Operation =
  | { kind: 'add' | 'mul' | 'matmul' | 'exp' | 'softmax' }
  | { kind: 'sum' | 'max' | 'concat'; axis: number }
  | { kind: 'split'; axis: number; parts: number }
  | { kind: 'transpose'; permutation: number[] };

export type Case = Operation & { shapes: number[][] };

const on = (operation: Operation, ...shapes: number[][]): Case => ({ ...operation, shapes });

/** 16, 65,536 and 4 million elements, and a million in rows of four. */
const MATRICES = [
  [4, 4],
  [256, 256],
  [2048, 2048],
  [262144, 4],
] as const;

const onMatrices = (make: (rows: number, columns: number) => Case): Case[] =>
  MATRICES.map(([rows, columns]) => make(rows, columns));

export const CASES: Case[] = [
  ...onMatrices((rows, columns) => on({ kind: 'add' }, [rows, columns], [rows, columns])),
  on({ kind: 'mul' }, [512, 512, 3], [3]),
  on({ kind: 'mul' }, [1024, 1024], [1024, 1]),
  on({ kind: 'matmul' }, [4, 4], [4, 4]),
  on({ kind: 'matmul' }, [256, 256], [256, 256]),
  on({ kind: 'matmul' }, [1, 2048], [2048, 2048]),
  on({ kind: 'matmul' }, [262144, 4], [4, 4]),
  ...onMatrices((...shape) => on({ kind: 'exp' }, shape)).slice(0, 3),
  ...onMatrices((...shape) => on({ kind: 'softmax' }, shape)),
  ...onMatrices((...shape) => on({ kind: 'sum', axis: 1 }, shape)),
  on({ kind: 'max', axis: 0 }, [1024, 1024]),
  ...onMatrices((...shape) => on({ kind: 'transpose', permutation: [1, 0] }, shape)),
  ...onMatrices((...shape) => on({ kind: 'split', axis: 1, parts: 2 }, shape)),
  ...onMatrices((rows, columns) =>
    on({ kind: 'concat', axis: 1 }, [rows, columns / 2], [rows, columns / 2]),
  ),
];

export function nameOf({ kind, shapes }: Case): string {
  return [kind, ...shapes.map((shape) => shape.join('x'))].join(' ');
}
