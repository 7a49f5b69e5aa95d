// Each limit of docs/limits.md, and small files that could cost gigabytes or overrun the stack.

import { Builder } from 'flatbuffers';
import { loadModel, tensor } from 'lanewise';

import { array, bool, counting, f32, i32, i64, sequence } from '../support/arrays.js';
import { EXACT, expectClose } from '../support/close.js';
import { expectExampleLoads } from '../support/example.js';
import { buildGraph, float32, op, opWithOutputs } from '../support/graph.js';
import { expectFailure, runLanewise, withModel } from '../support/lanewise.js';
import { decodeOnnx, onnxModel } from '../support/onnx-model.js';
import { localFunction, nestedModel, reference, subgraph } from '../support/onnx-nested.js';
import { encodeTflite } from '../support/tflite-model.js';

const x = counting([1, 4]);
const tflite = (y, options) => encodeTflite(buildGraph({ x }, { y }), options);

async function expectLimit(bytes, ...mentions) {
  await expectFailure(() => loadModel(bytes), 'LIMIT_EXCEEDED', ...mentions);
  await expectExampleLoads();
}

describe('sizes', () => {
  const negate = (input) => onnxModel({ x: input }, { y: op('Neg', ['x']) });

  test.each([
    ['the rank of an input', negate(float32(...Array(13).fill(1))), 'rank 13'],
    ['a dimension of an input', negate(float32(2 ** 40)), '2147418112'],
    [
      'the bytes of a weight',
      onnxModel({ x }, { y: op('Add', ['x', { ...f32([1]), shape: [2 ** 29] }]) }),
      '2147418112 bytes',
    ],
    [
      'the samples of RoiAlign',
      onnxModel(
        { x: float32(1, 1, 2, 2) },
        { y: op('RoiAlign', ['x', counting([1, 4]), i64([0])], { sampling_ratio: 2 ** 20 }) },
      ),
      'limit of 32',
    ],
  ])('%s', (_, bytes, mention) => expectLimit(bytes, mention));

  test('the other axes of an empty tensor, whose product would overflow in a kernel', async () => {
    const shape = [1, 0, 2 ** 30, 2 ** 30];
    await expectFailure(() => tensor([], { shape }), 'LIMIT_EXCEEDED', '2147418112 elements');
    const image = op('Expand', [f32([], [0, 1, 1]), 'shape']);
    const y = op('ConvTranspose', [image, f32([], [0, 1, 1, 1])], { output_shape: [1, 1] });
    const feeds = { shape: i64(shape) };
    await expectFailure(() => runLanewise(onnxModel(feeds, { y }), feeds), 'LIMIT_EXCEEDED');
  });

  // Pages that nothing touches take no memory.
  test('the bytes of a file', () => expectLimit(new Uint8Array(2 ** 31), '2147418112 bytes'));
});

describe('the count of nodes', () => {
  const COUNT = 1_000_001;

  test('in ONNX', () => {
    // The IR version, and a graph of 2,000,002 bytes in which each node is empty.
    const head = Buffer.from([0x08, 10, 0x3a, 0x82, 0x89, 0x7a]);
    const nodes = Buffer.alloc(2 * COUNT, Buffer.from([0x0a, 0]));
    return expectLimit(Buffer.concat([head, nodes]), '1000000 nodes');
  });

  test('in TFLite', () => {
    // Every entry of the list is the same empty table.
    const builder = new Builder();
    const table = (id, child) => {
      builder.startObject(id + 1);
      if (child) builder.addFieldOffset(id, child, 0);
      return builder.endObject();
    };
    const list = (count, item) => {
      builder.startVector(4, count, 4);
      for (let left = count; left > 0; left--) builder.addOffset(item);
      return builder.endVector();
    };
    builder.finish(table(2, list(1, table(3, list(COUNT, table(0))))), 'TFL3');
    return expectLimit(builder.asUint8Array(), '1000000 nodes');
  });
});

describe('nesting and expansion', () => {
  const call = (operand, subgraph) => op('STABLEHLO_COMPOSITE', [operand], { subgraph });

  test('a graph attribute that refers to itself', () => {
    const attend = (operand, score_mod) =>
      op('ai.onnx.preview.FlexAttention', [operand, operand, operand], { score_mod });
    const inner = (operand) => ({ out: attend(operand, reference('GRAPH', 'edit')) });
    const functions = [localFunction('F', ['a'], inner('a'), { attribute: ['edit'] })];
    const y = op('local.F', ['x'], { edit: subgraph({ s: float32(1, 1, 2, 2) }, inner('s')) });
    return expectLimit(nestedModel({ x: float32(1, 1, 2, 2) }, { y }, { functions }), '32 deep');
  });

  test('TFLite branches may nest as deep as ONNX ones', async () => {
    const choose = (next) => op('IF', [bool(1), 'x'], { thenSubgraph: next, elseSubgraph: next });
    const nested = (depth) => {
      const body = (level) => (level === depth - 1 ? op('ABS', ['x']) : choose(level + 2));
      const subgraphs = sequence(depth, (level) => buildGraph({ x }, { y: body(level) }));
      return tflite(choose(1), { subgraphs });
    };
    expectClose(await runLanewise(nested(32), { x }), { y: x }, EXACT);
    await expectLimit(nested(33), '32 deep');
  });

  test('TFLite subgraphs that each call the next twice', () => {
    const body = (level) =>
      level === 29 ? op('DENSIFY', ['x']) : call(call('x', level + 2), level + 2);
    const subgraphs = sequence(30, (level) => buildGraph({ x }, { y: body(level) }));
    return expectLimit(tflite(call('x', 1), { subgraphs }), '250000 nodes');
  });

  test('branches that double at each level', () => {
    const branches = (type) => ({
      then_branch: subgraph({}, { yes: op(type, ['c']) }),
      else_branch: subgraph({}, { no: op(type, ['c']) }),
    });
    const functions = sequence(15, (level) =>
      localFunction(`F${level}`, ['c'], {
        out: op('If', ['c'], branches(level < 14 ? `local.F${level + 1}` : 'Not')),
      }),
    );
    const bytes = nestedModel({ c: bool(1) }, { y: op('local.F0', ['c']) }, { functions });
    return expectLimit(bytes, '20000 subgraphs');
  });
});

describe('a small file cannot make a load large', () => {
  const BUDGET = /loading would make more than \d+ bytes/;
  const huge = float32(2 ** 14, 2 ** 14);
  const fill = (shape, value = 1) => op('ConstantOfShape', [i64(shape)], { value: f32([value]) });

  test('with a sparse ONNX weight', () => {
    const proto = (value) => decodeOnnx(onnxModel({}, { w: value })).graph.initializer[0];
    const sparse = { values: proto(f32([5])), indices: proto(i64([0])), dims: [2n ** 28n] };
    const edit = (graph) => graph.sparseInitializer.push(sparse);
    return expectLimit(nestedModel({}, { y: op('Neg', ['w']) }, { edit }), BUDGET);
  });

  test('with a sparse TFLite weight', () => {
    const sparsity = { traversalOrder: [0, 1], levels: [{}, {}] };
    return expectLimit(tflite(op('ABS', [{ ...f32([1]), ...huge, sparsity }])), BUDGET);
  });

  test('with a TFLite variable', () =>
    expectLimit(tflite(op('ABS', [{ ...f32([]), ...huge, isVariable: true }])), BUDGET));

  test('with empty weights whose other axes are long', () => {
    const empty = (filters) => f32([], [filters, 0, 2 ** 14, 2 ** 14]);
    return expectLimit(onnxModel({}, { y: op('Conv', [empty(1), empty(2)]) }), BUDGET);
  });

  test('with arithmetic on constants', () =>
    expectLimit(
      onnxModel(
        {},
        {
          y: op('Conv', [fill([1, 1, 500, 500]), fill([1, 1, 499, 499])], {
            pads: [249, 249, 249, 249],
          }),
        },
      ),
      BUDGET,
    ));

  test('with constants that fold: those past the limit are left to each run', async () => {
    const sums = sequence(100, (index) => op('ReduceMax', [fill([2 ** 18], index)]));
    const bytes = onnxModel({}, { y: op('Sum', sums) });
    expectClose(await runLanewise(bytes, {}), { y: f32([4950]) }, EXACT);
    const steps = await withModel(bytes, (model) => model.profile({}));
    const fills = steps.filter(({ operator }) => operator === 'ConstantOfShape');
    expect(fills.length).toBeGreaterThan(60);
    expect(fills.length).toBeLessThan(100);
  });

  test('with an endless loop on constants, which waits for a run that can be aborted', async () => {
    const body = subgraph(
      { i: i64(0), go: bool(1), v: f32(0) },
      { again: op('Identity', ['go']), next: op('Neg', ['v']) },
    );
    const [y] = opWithOutputs(1, 'Loop', [null, null, f32(1)], { body });
    await using model = await loadModel(nestedModel({}, { y }));
    const endless = model.run({}, { signal: AbortSignal.timeout(10) });
    await expect(endless).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});

test.each([
  [
    'an axis far out of range',
    onnxModel({ x }, { y: op('Hardmax', ['x'], { axis: -(2 ** 30) }) }),
    'INVALID_ARGUMENT',
  ],
  [
    'a billion groups of no filters',
    onnxModel(
      { x: { dtype: 'uint8', shape: [1, 0, 1, 1] } },
      { y: op('ConvInteger', ['x', array('uint8', [], [0, 0, 1, 1])], { group: 2 ** 30 }) },
    ),
    'SHAPE_MISMATCH',
  ],
  [
    'an infinite scale for an empty axis',
    onnxModel({ x: float32(0) }, { y: op('Resize', ['x', null, f32([Infinity])]) }),
    'INVALID_ARGUMENT',
  ],
  [
    'a matrix in place of a list attribute',
    onnxModel(
      { x: i32([1]) },
      { y: op('TfIdfVectorizer', ['x'], { pool_int64s: i64([1, 2, 3, 4], [2, 2]) }) },
    ),
    'SHAPE_MISMATCH',
  ],
])('%s costs nothing to refuse', (_, bytes, code) => expectFailure(() => loadModel(bytes), code));
