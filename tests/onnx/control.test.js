import { loadModel, runtimeInfo } from 'lanewise';

import { bool, counting, f32, i64 } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { float32, op, opWithOutputs } from '../support/graph.js';
import { expectFailure, operatorsOf, runLanewise, toTensors } from '../support/lanewise.js';
import { branch, localFunction, nestedModel, reference, subgraph } from '../support/onnx-nested.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';

const { typed } = seededRandom(5);

const x = f32([1, -2, 3]);
const ANY_FLOATS = { dtype: 'float32' };

/** Runs one loaded model on each set of feeds in turn, with the passes and without. */
async function expectAsOnnxRuntime(bytes, ...runs) {
  const expected = [];
  for (const feeds of runs) expected.push(await runOnnxRuntime(bytes, feeds));
  for (const optimize of [true, false]) {
    await using model = await loadModel(bytes, { optimize });
    for (const [index, feeds] of runs.entries()) {
      expectClose(await model.run(toTensors(feeds)), expected[index], SUMMED);
    }
  }
}

/** The body's inputs are `i`, `go` and the carried ones, and the condition is kept by default. */
function loop([trips, condition, ...initial], carried, { again, ...results }) {
  const body = subgraph(
    { i: i64(0), go: bool(1), ...carried },
    { again: again ?? op('Identity', ['go']), ...results },
  );
  const count = Object.keys(results).length;
  return opWithOutputs(count, 'Loop', [trips, condition, ...initial], { body });
}

describe('If', () => {
  const flags = [1, 0, 0, 1].map((flag) => ({ x, c: bool(flag) }));

  test('branches may differ in shape and rank, and later nodes follow', async () => {
    const chosen = branch('c', op('Neg', ['x']), op('Mul', ['x', counting([2, 1])]));
    await expectAsOnnxRuntime(nestedModel(flags[0], { y: op('Abs', [chosen]) }), ...flags);
  });

  test('a nested branch sees every scope around it', async () => {
    const inner = op('If', [op('Less', [op('ReduceSum', ['x']), f32(5)])], {
      then_branch: subgraph({}, { a: op('Add', ['x', 'doubled']) }),
      else_branch: subgraph({}, { b: op('Identity', ['doubled']) }),
    });
    const bytes = nestedModel(flags[0], {
      // The If comes first in the file, and only its branches say that it must wait.
      y: branch('c', inner, op('Neg', ['x'])),
      doubled: op('Add', ['x', 'x']),
    });
    await expectAsOnnxRuntime(bytes, ...flags, { x: f32([7, 8, 9]), c: bool(1) });
  });

  test('a constant condition leaves only its branch', async () => {
    const isVector = op('Equal', [op('Size', [op('Shape', ['x'])]), i64(1)]);
    const bytes = nestedModel({ x }, { y: branch(isVector, op('Neg', ['x']), op('Exp', ['x'])) });
    expect(await operatorsOf(bytes, { x })).not.toContain('If');
    await expectAsOnnxRuntime(bytes, { x });
  });

  test('a branch that cannot work fails only the runs that take it', async () => {
    const y = branch('c', op('Neg', ['x']), op('MatMul', ['x', counting([5, 2])]));
    await using model = await loadModel(nestedModel(flags[0], { y }));
    await expectFailure(() => model.run(toTensors(flags[1])), 'SHAPE_MISMATCH', 'If', 'MatMul');
    expectClose(await model.run(toTensors(flags[0])), { y: f32([-1, 2, -3]) });
  });

  test('the passes run on branches', async () => {
    const dense = op('Relu', [op('MatMul', ['x', counting([3, 2])])]);
    const bytes = nestedModel(flags[0], { y: branch('c', dense, op('Neg', ['x'])) });
    const { packedWeights } = runtimeInfo();
    expect(await operatorsOf(bytes, flags[0])).toEqual(['MatMul', 'If']);
    expect(runtimeInfo().packedWeights).toBe(packedWeights + 1);
  });

  test('operators that are missing inside are in the one list', async () => {
    const y = op('com.example.Outer', [branch('c', op('com.example.Inner', ['x']), 'x')]);
    const bytes = nestedModel(flags[0], { y });
    await expectFailure(() => loadModel(bytes), 'UNSUPPORTED', 'Outer', 'Inner');
  });

  test('nesting has a limit', async () => {
    const nested = (depth) =>
      depth === 0 ? op('Neg', ['x']) : branch('c', nested(depth - 1), op('Abs', ['x']));
    const bytes = (depth) => nestedModel(flags[0], { y: nested(depth) });
    expectClose(await runLanewise(bytes(32), flags[0]), { y: f32([-1, 2, -3]) });
    await expectFailure(() => loadModel(bytes(33)), 'LIMIT_EXCEEDED', '32');
  });
});

describe('Loop', () => {
  const trips = [3, 0, 1, 5].map((count) => ({ x, n: i64(count) }));

  test('carries values and stacks others', async () => {
    const [y, all] = loop(
      ['n', bool(1), 'x'],
      { v: x },
      {
        next: op('Tanh', [op('MatMul', ['v', typed('float32', [3, 3])])]),
        each: op('Mul', ['v', op('Cast', ['i'], { to: 1 })]),
      },
    );
    await expectAsOnnxRuntime(nestedModel(trips[0], { y, all }), ...trips);
  });

  test.each([
    ['length', op('Concat', ['v', 'x'], { axis: 0 })],
    ['rank', op('Unsqueeze', ['v', i64([0])])],
  ])('a carried value may change its %s', async (_, next) => {
    const [y] = loop(['n', bool(1), 'x'], { v: ANY_FLOATS }, { next });
    await expectAsOnnxRuntime(nestedModel(trips[0], { y }), ...trips);
  });

  test('a change of shape may take several iterations to reach a value', async () => {
    const [y, z] = loop(
      ['n', bool(1), 'x', 'x'],
      { a: ANY_FLOATS, b: ANY_FLOATS },
      { longer: op('Concat', ['a', 'x'], { axis: 0 }), late: op('Identity', ['a']) },
    );
    const bytes = nestedModel(trips[0], { y, z, length: op('Shape', [z]) });
    await expectAsOnnxRuntime(bytes, ...trips);
  });

  test('parameters may differ in each iteration while shapes stay the same', async () => {
    const start = op('Unsqueeze', ['i', i64([0])]);
    const window = op('Slice', [counting([9]), start, op('Add', [start, i64([3])])]);
    const [y] = loop(['n', bool(1), 'x'], { v: x }, { next: op('Add', ['v', window]) });
    await expectAsOnnxRuntime(nestedModel(trips[0], { y }), ...trips);
  });

  test('ends on its condition', async () => {
    const next = op('Add', ['v', 'v']);
    const [y] = loop([null, 'c', 's'], { v: f32(0) }, { again: op('Less', [next, f32(99)]), next });
    const runs = [1, 0].map((flag) => ({ s: f32(1.5), c: bool(flag) }));
    await expectAsOnnxRuntime(nestedModel(runs[0], { y }), ...runs);
  });

  test.each([
    ['that computes', op('Neg', ['v'])],
    ['without a step', op('Identity', ['v'])],
  ])('an endless one %s can be aborted, and the model runs again', async (_, next) => {
    const [y] = loop(['n', bool(1), 'x'], { v: x }, { next });
    await using model = await loadModel(nestedModel(trips[0], { y }));
    const endless = model.run(toTensors({ x, n: i64(2n ** 62n) }), {
      signal: AbortSignal.timeout(50),
    });
    await expect(endless).rejects.toMatchObject({ name: 'TimeoutError' });
    expectClose(await model.run(toTensors({ x, n: i64(2) })), { y: x });
  });

  test('pausing for the event loop changes no result', async () => {
    const [y] = loop([i64(200_000), bool(1), 's'], { v: i64(0) }, { next: op('Add', ['v', 'i']) });
    await using model = await loadModel(nestedModel({ s: i64(0) }, { y }));
    const { signal } = new AbortController();
    expectClose(await model.run(toTensors({ s: i64(0) }), { signal }), { y: i64(19_999_900_000) });
  });

  test('an error in one iteration leaves the model usable', async () => {
    const [y] = loop(['n', bool(1)], {}, { each: op('Gather', ['x', 'i']) });
    await using model = await loadModel(nestedModel(trips[0], { y }));
    await expectFailure(() => model.run(toTensors(trips[3])), 'OUT_OF_RANGE', 'Loop', 'Gather');
    expectClose(await model.run(toTensors(trips[0])), { y: x });
  });
});

describe('Scan', () => {
  function scan(operands, attributes) {
    const sum = op('Add', ['state', op('Mul', ['a', 'b'])]);
    const body = subgraph(
      { state: float32(3), a: float32(3), b: float32(3) },
      { sum, each: op('Neg', [sum]) },
    );
    const [y, all] = opWithOutputs(2, 'Scan', operands, {
      body,
      num_scan_inputs: 2,
      ...attributes,
    });
    return { y, all };
  }

  test.each([
    {},
    { scan_input_directions: [1, 0] },
    { scan_output_directions: [1] },
    { scan_input_axes: [1, -2], scan_output_axes: [-1], scan_output_directions: [1] },
  ])('with %j', async (attributes) => {
    const feeds = { x, p: typed('float32', [3, 3]), q: typed('float32', [3, 3]) };
    await expectAsOnnxRuntime(nestedModel(feeds, scan(['x', 'p', 'q'], attributes)), feeds);
  });

  test.each([null, 'lengths'])('of operator set 8, with lengths %p', async (lengths) => {
    const [p, q] = [typed('float32', [2, 4, 3]), typed('float32', [2, 4, 3])];
    const feeds = { s: counting([2, 3]), p, q, lengths: i64([2, 4]) };
    const outputs = scan([lengths, 's', 'p', 'q'], { directions: [0, 1] });
    await expectAsOnnxRuntime(nestedModel(feeds, outputs, { opset: 8 }), feeds);
  });
});

describe('local functions', () => {
  const leaky = op('LeakyRelu', ['a'], { alpha: reference('FLOAT', 'scales') });
  const inner = localFunction('Inner', ['a'], { out: leaky }, { attribute: ['scales'] });
  const call = op('local.Inner', [op('Clip', ['a', 'low'])], {
    scales: reference('FLOAT', 'beta'),
  });
  const outer = localFunction('Outer', ['a', 'low'], { out: call }, { defaults: { beta: 0.5 } });

  test('take attributes from the call, then their defaults, then the operator', async () => {
    const outputs = {
      given: op('local.Outer', ['x', f32(-1)], { beta: 3 }),
      byDefault: op('local.Outer', ['x']),
      unset: op('local.Inner', ['x']),
    };
    const bytes = nestedModel({ x }, outputs, { functions: [inner, outer] });
    expectClose(await runLanewise(bytes, { x }), {
      given: f32([1, -3, 3]),
      byDefault: f32([1, -1, 3]),
      unset: f32([1, -0.02, 3]),
    });
  });

  test('have operator sets of their own', async () => {
    // Before operator set 13, Softmax flattens from the second axis on.
    const old = localFunction('Old', ['a'], { out: op('Softmax', ['a']) }, { opset: 11 });
    const feeds = { x: f32([0, 0, 0, 0], [1, 2, 2]) };
    const bytes = nestedModel(feeds, { y: op('local.Old', ['x']) }, { functions: [old] });
    expectClose(await runLanewise(bytes, feeds), { y: f32([0.25, 0.25, 0.25, 0.25], [1, 2, 2]) });
  });

  const twice = (type) => ({ out: op(type, [op(type, ['a'])]) });
  test.each([
    ['recursion', [localFunction('F0', ['a'], twice('local.F0'))], /nest/],
    [
      'doubling at each level',
      Array.from({ length: 30 }, (_, level) =>
        localFunction(`F${level}`, ['a'], twice(level < 29 ? `local.F${level + 1}` : 'Identity')),
      ),
      /expand/,
    ],
  ])('%s meets a limit', async (_, functions, mention) => {
    const bytes = nestedModel({ x }, { y: op('local.F0', ['x']) }, { functions });
    await expectFailure(() => loadModel(bytes), 'LIMIT_EXCEEDED', mention);
  });

  test('may lack an operator only if nothing calls them', async () => {
    const functions = [localFunction('Odd', ['a'], { out: op('com.example.Blur', ['a']) })];
    const bytes = (type) => nestedModel({ x }, { y: op(type, ['x']) }, { functions });
    expectClose(await runLanewise(bytes('Identity'), { x }), { y: x });
    await expectFailure(() => loadModel(bytes('local.Odd')), 'UNSUPPORTED', 'Blur');
  });
});
