import { array, bool, f32, i32, sequence } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { runOnnxEvaluator, runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { dequantize, encoding, quantize, RANGES, testQuantized } from './support.js';

const { floats, typed } = seededRandom(40);
const bytes = (dtype, shape) => typed(dtype, shape, RANGES[dtype]);
const scales = (shape) => floats(shape, [0.002, 0.02]);
const microsoft = (type, operands, attributes) => op(`com.microsoft.${type}`, operands, attributes);
const byEvaluator = { reference: runOnnxEvaluator };

describe.each(['uint8', 'int8'])('in %s', (dtype) => {
  describe.each([
    ['a tensor', [], {}],
    ['a middle axis', [37], { axis: 1 }],
    ['the last axis', [21], { axis: -1 }],
    ['blocks of a middle axis', [7, 5, 21], { axis: 1, block_size: 8 }],
    ['blocks of the last axis', [7, 37, 6], { axis: 2, block_size: 4 }],
  ])('with a scale for %s', (_, shape, attributes) => {
    const parameters = [scales(shape), bytes(dtype, shape)];
    const size = [7, 37, 21];
    testQuantized('QuantizeLinear', { x: floats(size) }, quantize('x', parameters, attributes));
    testQuantized(
      'DequantizeLinear',
      { x: bytes(dtype, size) },
      dequantize('x', parameters, attributes),
    );
  });

  const input = encoding(dtype, 0.021, 7);
  const other = encoding(dtype, 0.013, -11);
  const result = encoding(dtype, 0.037, 3);
  const image = { x: bytes(dtype, [2, 6, 9, 8]) };
  const filters = (shape) => [
    bytes('int8', shape),
    scales([shape[0]]),
    typed('int8', [shape[0]], [0, 0]),
  ];

  testQuantized(
    'QLinearConv',
    image,
    op(
      'QLinearConv',
      [
        'x',
        ...input,
        ...filters([10, 3, 3, 3]),
        ...encoding(dtype, 0.11),
        typed('int32', [10], [-9000, 9000]),
      ],
      { group: 2, pads: [1, 0, 2, 1], strides: [2, 1] },
    ),
    { steps: ['IntegerConv'] },
  );
  testQuantized(
    'ConvInteger',
    image,
    op('ConvInteger', ['x', bytes(dtype, [5, 6, 2, 3]), input[1], other[1]], {
      pads: [1, 1, 1, 1],
    }),
    byEvaluator,
  );
  testQuantized(
    'QLinearMatMul of two inputs',
    { a: bytes(dtype, [3, 7, 19]), b: bytes(dtype, [3, 19, 13]) },
    op('QLinearMatMul', ['a', ...input, 'b', ...other, ...encoding(dtype, 0.13)]),
    { steps: ['IntegerMatMul'] },
  );
  testQuantized(
    'QGemm',
    { a: bytes(dtype, [9, 33]) },
    microsoft(
      'QGemm',
      [
        'a',
        ...input,
        ...filters([17, 33]),
        typed('int32', [17], [-9000, 9000]),
        ...encoding(dtype, 0.11),
      ],
      { transB: 1, alpha: 0.7 },
    ),
    { steps: ['IntegerMatMul'] },
  );
  testQuantized(
    'MatMulIntegerToFloat',
    { a: bytes(dtype, [2, 5, 33]) },
    microsoft('MatMulIntegerToFloat', [
      'a',
      bytes('int8', [33, 17]),
      input[0],
      scales([17]),
      input[1],
      bytes('int8', [17]),
      floats([17]),
    ]),
    { steps: ['IntegerMatMul'] },
  );
  testQuantized(
    'DynamicQuantizeMatMul',
    { a: floats([2, 5, 33]) },
    microsoft('DynamicQuantizeMatMul', ['a', bytes(dtype, [33, 17]), ...other, floats([17])]),
  );

  const pair = { a: bytes(dtype, [2, 5, 33]), b: bytes(dtype, [33]) };
  for (const [type, step] of [
    ['QLinearAdd', 'IntegerAdd'],
    ['QLinearMul', 'IntegerMultiply'],
  ]) {
    testQuantized(type, pair, microsoft(type, ['a', ...input, 'b', ...other, ...result]), {
      steps: [step],
    });
  }
  for (const [type, attributes, step, output = result] of [
    ['QLinearSigmoid', {}, 'LookUp', encoding(dtype, 1 / 256, -128)],
    ['QLinearLeakyRelu', { alpha: 0.3 }, 'LookUp'],
    ['QLinearGlobalAveragePool', {}, undefined, other],
    ['QLinearGlobalAveragePool', { channels_last: 1 }, 'IntegerConv', other],
    ['QLinearAveragePool', { kernel_shape: [3, 2], strides: [2, 2] }, 'IntegerConv'],
    ['QLinearAveragePool', { kernel_shape: [3, 3], pads: [1, 1, 1, 1] }],
    ['QLinearSoftmax', { axis: 2, opset: 13 }, undefined, encoding(dtype, 1 / 256, -128)],
  ]) {
    const y = microsoft(type, ['x', ...input, ...output], attributes);
    testQuantized(`${type} ${JSON.stringify(attributes)}`, image, y, { steps: step && [step] });
  }
  testQuantized(
    'QLinearConcat',
    { a: pair.a, b: bytes(dtype, [2, 3, 33]) },
    microsoft('QLinearConcat', [...result, 'a', ...input, 'b', ...other], { axis: 1 }),
  );
  testQuantized(
    'QLinearWhere',
    pair,
    microsoft('QLinearWhere', [
      bool([1, 0, 0, 1, 1], [5, 1]),
      'a',
      ...input,
      'b',
      ...other,
      ...result,
    ]),
  );
});

describe.each([
  ['one scale', (outer) => outer],
  ['a scale for each column', (outer, columns) => [...outer, columns]],
])('with %s', (_, shapeOf) => {
  const parameters = (shape) => [scales(shape), typed('int8', shape, [0, 0])];
  const [inputScale, inputZero] = encoding('uint8', 0.004, 7);
  const [scale, zeroPoint] = parameters(shapeOf([], 48));
  testQuantized(
    'QAttention',
    { x: bytes('uint8', [2, 5, 16]) },
    microsoft(
      'QAttention',
      [
        'x',
        bytes('int8', [16, 48]),
        floats([48]),
        inputScale,
        scale,
        i32([5, 3]),
        inputZero,
        zeroPoint,
      ],
      { num_heads: 2 },
    ),
  );

  // The reference rounds its activations to 255 steps, and we do not.
  const lists = [...parameters(shapeOf([2], 24)), ...parameters(shapeOf([2], 24))];
  const weights = [9, 6].map((depth) => typed('int8', [2, depth, 24], [-60, 60]));
  testQuantized(
    'DynamicQuantizeLSTM',
    { x: floats([4, 2, 9]) },
    microsoft(
      'DynamicQuantizeLSTM',
      ['x', ...weights, floats([2, 48]), null, null, null, null, ...lists],
      { hidden_size: 6, direction: 'bidirectional' },
    ),
    { tolerance: { absolute: 4 / 255 } },
  );
});

describe('MatMulInteger', () => {
  const filled = (dtype, value, shape) => typed(dtype, shape, [value, value]);
  const run = async (a, b, ...zeroPoints) => {
    const model = onnxModel({ a }, { y: op('MatMulInteger', ['a', b, ...zeroPoints]) });
    return Array.from((await runLanewise(model, { a })).y.data);
  };

  test.each([127, -128, 64, -64, 65])('never saturates on 255 times %i', async (weight) => {
    for (const [rows, depth, columns] of [
      [1, 2, 1],
      [2, 4, 8],
      [5, 18, 13],
      [13, 2050, 40],
    ]) {
      expect(
        await run(filled('uint8', 255, [rows, depth]), filled('int8', weight, [depth, columns])),
      ).toEqual(sequence(rows * columns, () => 255 * weight * depth));
    }
  });

  test('takes a zero point for each row and for each column', async () => {
    const a = array('uint8', [1, 2, 3, 4], [2, 2]);
    const b = array('int8', [5, 6, 7, 8], [2, 2]);
    expect(await run(a, b, array('uint8', [1, 2]), array('int8', [4, 3]))).toEqual([3, 5, 7, 13]);
  });

  test('refuses operands that do not fit', async () => {
    const [a, b] = [bytes('uint8', [2, 3]), bytes('int8', [3, 4])];
    await expectFailure(
      () => run(a, b, null, bytes('int8', [5])),
      'SHAPE_MISMATCH',
      'one value or 4',
    );
    await expectFailure(() => run(a, b, i32(0)), 'TYPE_MISMATCH', 'a zero point of uint8');
    await expectFailure(() => run(f32([1, 2, 3]), b), 'TYPE_MISMATCH', 'int8 or uint8');
  });
});

describe.each([2, 4, 8])('with weights of %i bits', (bits) => {
  const [depth, columns, blocks, blockSize] = [75, 29, 3, 32];
  const attributes = { K: depth, N: columns, bits, block_size: blockSize };
  const weights = [
    bytes('uint8', [columns, blocks, (blockSize * bits) / 8]),
    scales([columns * blocks]),
  ];
  const zeroPoints = bytes('uint8', [columns, Math.ceil((blocks * bits) / 8)]);

  for (const rows of [1, 7]) {
    const feeds = { a: floats([1, rows, depth]) };
    for (const [title, extras] of [
      ['no zero points', []],
      ['zero points and a bias', [zeroPoints, null, floats([columns])]],
    ]) {
      const y = op('Relu', [microsoft('MatMulNBits', ['a', ...weights, ...extras], attributes)]);
      testQuantized(`MatMulNBits of ${rows} rows, ${title}`, feeds, y, { steps: ['BlockMatMul'] });
    }

    // Rounding to int8 moves a value by up to 1/254 of the largest near it.
    const atLevel = (level) =>
      microsoft('MatMulNBits', ['a', ...weights], { ...attributes, accuracy_level: level });
    testQuantized(`MatMulNBits of ${rows} rows at accuracy level 4`, feeds, atLevel(4), {
      reference: () => runOnnxRuntime(onnxModel(feeds, { y: atLevel(1) }), feeds),
      tolerance: { ofLargest: 2 / 254 },
    });
  }

  const table = bytes('uint8', [columns, (blocks * blockSize * bits) / 8]);
  for (const extras of [[], [zeroPoints]]) {
    testQuantized(
      `GatherBlockQuantized with ${extras.length} zero points`,
      { ids: typed('int64', [2, 5], [-columns, columns - 1]) },
      microsoft('GatherBlockQuantized', [table, 'ids', scales([columns, blocks]), ...extras], {
        bits,
        block_size: blockSize,
      }),
    );
  }
});

test('MatMulNBits refuses weights of another size than its attributes say', async () => {
  const feeds = { a: floats([1, 32]) };
  const y = microsoft('MatMulNBits', ['a', bytes('uint8', [3, 1, 16]), scales([4])], {
    K: 32,
    N: 4,
    block_size: 32,
  });
  await expectFailure(
    () => runLanewise(onnxModel(feeds, { y }), feeds),
    'SHAPE_MISMATCH',
    '64 bytes',
  );
});
