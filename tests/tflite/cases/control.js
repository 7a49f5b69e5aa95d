import { bool, f32, i32, sequence } from '../../support/arrays.js';
import { buildGraph, node, op, opWithOutputs } from '../../support/graph.js';
import { seededRandom } from '../../support/random.js';
import { testGraph } from '../../support/tflite-operator.js';

const { floats } = seededRandom(8);

const VECTOR = { dtype: 'float32', shape: [3] };
const COUNTER = { dtype: 'int32', shape: [] };
const RESOURCE = { dtype: 'resource', shape: [] };
const FLAG = { dtype: 'bool', shape: [] };
const VECTORS = { results: [VECTOR] };

const stepsOf = (count, feedsAt) => sequence(count, (step) => ({ feeds: feedsAt(step) }));
const counted = (inputs) => buildGraph(inputs, { more: op('LESS', ['i', 'limit'], FLAG) });

describe('IF', () => {
  const branch = (type) =>
    buildGraph({ a: VECTOR }, { b: op(type, ['a', f32([1, 2, 3])], VECTORS) });
  const y = op('IF', ['flag', 'x'], { thenSubgraph: 1, elseSubgraph: 2, ...VECTORS });
  testGraph(
    'takes the branch that each run asks for',
    buildGraph({ flag: FLAG, x: VECTOR }, { y }),
    stepsOf(3, (step) => ({ flag: bool(step % 2), x: floats([3]) })),
    { subgraphs: [branch('ADD'), branch('MUL')] },
  );
});

describe('WHILE', () => {
  const carried = { i: COUNTER, limit: COUNTER, x: VECTOR };
  const [, , y] = opWithOutputs(3, 'WHILE', [i32(0), 'limit', 'x'], {
    conditionSubgraph: 1,
    bodySubgraph: 2,
    results: Object.values(carried),
  });
  const loop = buildGraph({ limit: COUNTER, x: VECTOR }, { y });
  const steps = [3, 0, 1].map((limit) => ({ feeds: { limit: i32(limit), x: floats([3]) } }));
  const repeating = (next) => ({
    subgraphs: [
      counted(carried),
      buildGraph(carried, { count: op('ADD', ['i', i32(1)]), limit: 'limit', next }),
    ],
  });

  testGraph('repeats its body', loop, steps, repeating(op('COS', ['x'], VECTORS)));
  testGraph('grows a tensor', loop, steps, repeating(op('CONCATENATION', ['x', f32([7])])));
});

describe('STABLEHLO_COMPOSITE', () => {
  const composite = (x) =>
    op('STABLEHLO_COMPOSITE', [x], {
      name: 'example.silu',
      subgraph: 1,
      compositeAttributes: new Uint8Array(),
      ...VECTORS,
    });
  const silu = op('MUL', ['a', op('LOGISTIC', ['a'], VECTORS)], VECTORS);
  testGraph(
    'runs its decomposition, each time that it is used',
    buildGraph({ x: VECTOR }, { y: composite(composite('x')) }),
    stepsOf(1, () => ({ x: floats([3]) })),
    { subgraphs: [buildGraph({ a: VECTOR }, { silu })] },
  );
});

// These operators have effects and no results, so the graphs are lists.
describe('resource variables', () => {
  const graphOf = (inputs, nodes, outputs, constants = {}) => ({
    inputs,
    nodes,
    outputs,
    constants,
  });
  const handle = (name) =>
    node('VAR_HANDLE', [], [name], { container: '', sharedName: name, results: [RESOURCE] });
  const read = (name, result) => node('READ_VARIABLE', [name], [result], VECTORS);
  const assign = (name, value) => node('ASSIGN_VARIABLE', [name, value], []);
  const callOnce = node('CALL_ONCE', [], [], { subgraph: 1 });
  const addToTotal = (value) => [
    read('total', 'old'),
    node('ADD', ['old', value], ['new'], VECTORS),
    assign('total', 'new'),
  ];

  const initialise = graphOf(
    {},
    [handle('total'), assign('total', 'start'), handle('last'), assign('last', 'none')],
    [],
    { start: f32([10, 20, 30]), none: f32([0, 0, 0]) },
  );
  const accumulate = graphOf(
    { x: VECTOR },
    [callOnce, handle('total'), handle('last'), ...addToTotal('x')].concat(
      read('last', 'previous'),
      assign('last', 'x'),
    ),
    ['old', 'new', 'previous'],
  );

  testGraph(
    'start from what CALL_ONCE assigns, and last over ten runs',
    accumulate,
    stepsOf(10, () => ({ x: floats([3]) })),
    { subgraphs: [initialise] },
  );

  testGraph(
    'are shared by signatures',
    accumulate,
    sequence(6, (step) =>
      step % 3 === 2
        ? { signature: 'peek', feeds: { gain: floats([3]) } }
        : { signature: 'add', feeds: { value: floats([3]) } },
    ),
    {
      subgraphs: [
        initialise,
        graphOf(
          { x: VECTOR },
          [handle('total'), read('total', 'now'), node('MUL', ['now', 'x'], ['y'], VECTORS)],
          ['y'],
        ),
      ],
      signatures: {
        add: { inputs: { value: 'x' }, outputs: { sum: 'new' } },
        peek: { subgraph: 2, inputs: { gain: 'x' }, outputs: { scaled: 'y' } },
      },
    },
  );

  const operands = { total: RESOURCE, x: VECTOR };
  testGraph(
    'change in one branch only',
    graphOf(
      { flag: FLAG, x: VECTOR },
      [
        callOnce,
        handle('total'),
        node('IF', ['flag', 'total', 'x'], ['y'], { thenSubgraph: 2, elseSubgraph: 3, ...VECTORS }),
      ],
      ['y'],
    ),
    stepsOf(5, (step) => ({ flag: bool(step % 2), x: floats([3]) })),
    {
      subgraphs: [
        initialise,
        graphOf(operands, addToTotal('x'), ['old']),
        graphOf(operands, [read('total', 'now')], ['now']),
      ],
    },
  );

  const carried = { i: COUNTER, limit: COUNTER };
  testGraph(
    'change in a loop',
    graphOf(
      { limit: COUNTER },
      [
        callOnce,
        node('WHILE', ['zero', 'limit'], ['trips', 'same'], {
          conditionSubgraph: 2,
          bodySubgraph: 3,
          results: Object.values(carried),
        }),
        handle('total'),
        read('total', 'y'),
      ],
      ['trips', 'y'],
      { zero: i32(0) },
    ),
    stepsOf(4, (step) => ({ limit: i32(step) })),
    {
      subgraphs: [
        initialise,
        counted(carried),
        graphOf(
          carried,
          [handle('total'), ...addToTotal('step'), node('ADD', ['i', 'one'], ['next'])],
          ['next', 'limit'],
          { one: i32(1), step: f32([1, 2, 3]) },
        ),
      ],
    },
  );
});
