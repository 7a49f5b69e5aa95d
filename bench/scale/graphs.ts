// Graphs of any size, in the shapes that make a careless algorithm quadratic.

export type Floats = Float32Array<ArrayBuffer>;
export type Operator = 'add' | 'tanh' | 'concat' | 'dense';

/** A graph whose values are numbered in the order they are made. All are matrices of floats. */
export class Graph {
  /** The data of each constant. Its rows are as long as those of every value. */
  readonly constants = new Map<number, Floats>();
  readonly inputs: number[] = [];
  readonly nodes: { operator: Operator; operands: number[]; result: number }[] = [];
  outputs: number[] = [];
  valueCount = 0;
  readonly width: number;

  constructor(width: number) {
    this.width = width;
  }

  /** It has any number of rows. */
  input(): number {
    this.inputs.push(this.valueCount);
    return this.valueCount++;
  }

  constant(data: Floats): number {
    this.constants.set(this.valueCount, data);
    return this.valueCount++;
  }

  add(operator: Operator, operands: number[]): number {
    this.nodes.push({ operator, operands, result: this.valueCount });
    return this.valueCount++;
  }
}

const repeat = (count: number, make: (index: number) => number) =>
  Array.from({ length: count }, (_, index) => make(index));

/** The results of `step`, each from the one before it. */
function chain(start: number, count: number, step: (last: number, index: number) => number) {
  let last = start;
  return repeat(count, (index) => (last = step(last, index)));
}

/** Each adds about this many nodes, and returns the outputs. */
export const SHAPES: Record<string, (graph: Graph, nodes: number) => number[]> = {
  chain: (graph, nodes) => chain(graph.input(), nodes, (x) => graph.add('tanh', [x])).slice(-1),

  'fan-out and fan-in'(graph, nodes) {
    const x = graph.input();
    const branches = repeat(nodes - 1, () => graph.add('tanh', [x]));
    return [graph.add('concat', branches)];
  },

  'many constants'(graph, nodes) {
    const distinct = (index: number, rows: number) =>
      graph.constant(new Float32Array(rows * graph.width).fill(0.1 / (1 + index)));
    const layer = (x: number, index: number) =>
      graph.add('add', [graph.add('dense', [x, distinct(index, graph.width)]), distinct(index, 1)]);
    return chain(graph.input(), nodes / 2, layer).slice(-1);
  },

  /** The way back needs every value of the way there. */
  'many live values'(graph, nodes) {
    const there = chain(graph.input(), nodes / 2, (x) => graph.add('tanh', [x]));
    return [there.reduceRight((sum, x) => graph.add('add', [sum, x]))];
  },

  'many inputs and outputs': (graph, nodes) =>
    repeat(nodes, () => graph.add('tanh', [graph.input()])),
};
