import { f32, i32 } from './arrays.js';
import { node } from './graph.js';
import { encodeTflite } from './tflite-model.js';

const ONE_FLOAT = { results: [{ dtype: 'float32', shape: [1] }] };
const total = node('VAR_HANDLE', [], ['total'], {
  container: '',
  sharedName: 'total',
  results: [{ dtype: 'resource', shape: [] }],
});

/** Adds one to a total that starts at ten, and then looks an index up in it, which can fail. */
export const COUNTER = encodeTflite(
  {
    inputs: { index: i32([0]) },
    constants: { one: f32([1]) },
    nodes: [
      node('CALL_ONCE', [], [], { subgraph: 1 }),
      total,
      node('READ_VARIABLE', ['total'], ['old'], ONE_FLOAT),
      node('ADD', ['old', 'one'], ['new'], ONE_FLOAT),
      node('ASSIGN_VARIABLE', ['total', 'new'], []),
      node('GATHER', ['new', 'index'], ['y'], ONE_FLOAT),
    ],
    outputs: ['y'],
  },
  {
    subgraphs: [
      {
        inputs: {},
        constants: { start: f32([10]) },
        nodes: [total, node('ASSIGN_VARIABLE', ['total', 'start'], [])],
        outputs: [],
      },
    ],
    signatures: { count: { inputs: { index: 'index' }, outputs: { y: 'y' } } },
  },
);
