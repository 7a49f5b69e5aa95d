import { array, f32, i64 } from '../support/arrays.js';
import { op, opWithOutputs } from '../support/graph.js';
import { onnxType } from '../support/onnx-model.js';
import { seededRandom } from '../support/random.js';
import { dequantize, encoding, quantize, RANGES, testQuantized } from './support.js';

const { floats, typed } = seededRandom(41);
const bytes = (dtype, shape) => typed(dtype, shape, RANGES[dtype]);
const scales = (shape) => floats(shape, [0.002, 0.01]);
const weights = (shape, axis) =>
  dequantize(bytes('int8', shape), [scales([shape[axis]])], { axis });
const cast = (x, dtype) => op('Cast', [x], { to: onnxType(dtype) });

describe.each(['uint8', 'int8'])('between Dequantize and Quantize in %s', (dtype) => {
  const input = encoding(dtype, 0.021, 7);
  const result = encoding(dtype, 0.053, -20);
  const feeds = { x: bytes(dtype, [2, 18, 7, 9]) };
  const x = dequantize('x', input);
  const check = (title, y, steps, output = result) =>
    testQuantized(title, feeds, quantize(y, output), { steps });
  const rounded = (value, parameters = result) =>
    dequantize(quantize(value, parameters), parameters);
  const relu6 = (value) => op('Clip', [value, f32(0), f32(6)]);
  const conv = (image, shape, attributes) => {
    const bias = dequantize(typed('int32', [shape[0]], [-9000, 9000]), [f32(1e-4)]);
    return op('Conv', [image, weights(shape, 0), bias], attributes);
  };

  const expanded = rounded(relu6(conv(x, [70, 18, 1, 1])));
  const filtered = rounded(
    op('Relu', [conv(expanded, [70, 1, 3, 3], { group: 70, pads: [1, 1, 1, 1] })]),
  );
  const projected = rounded(conv(filtered, [18, 70, 1, 1]), encoding(dtype, 0.3));
  check(
    'a residual block stays in bytes, with its channels last',
    op('Add', [projected, x]),
    ['IntegerConv', 'IntegerConv', 'IntegerConv', 'IntegerAdd'],
    encoding(dtype, 0.31),
  );

  check(
    'Gemm takes in its transposed weights and its bias',
    op('Gemm', [op('Flatten', [x], { axis: 3 }), weights([11, 9], 0), floats([11])], { transB: 1 }),
    ['IntegerMatMul'],
  );
  check(
    'a bias that no int32 sum could hold is added in floats',
    op('Conv', [
      x,
      dequantize(bytes('int8', [4, 18, 1, 1]), [f32([0.004, 1e-12, 0.003, 0.005])], { axis: 0 }),
      f32([0.3, 2, -1, 0]),
    ]),
    ['IntegerConv', 'Quantize'],
  );
  check(
    'a change of sign costs nothing',
    conv(rounded(x, encoding(dtype === 'int8' ? 'uint8' : 'int8', 0.021, 7)), [5, 18, 1, 1]),
    ['IntegerConv'],
  );
  check('scales that vary along the sum stay in floats', op('MatMul', [x, weights([9, 11], 0)]), [
    'Dequantize',
    'MatMul',
    'Quantize',
  ]);
  check(
    'a function of one tensor is a table',
    op('Mul', [x, rounded(op('Sigmoid', [x]), encoding(dtype, 1 / 256, -128))]),
    ['LookUp'],
  );
  check('a difference is a sum', op('Sub', [x, op('Slice', [x, i64([0]), i64([1]), i64([0])])]));
  check('max pooling moves bytes', op('MaxPool', [x], { kernel_shape: [2, 2] }), ['Pool'], input);
  check(
    'nearest resizing moves bytes',
    op('Resize', [x, null, f32([1, 1, 2, 2])]),
    ['Resize'],
    input,
  );
  check(
    'zero padding is the zero point',
    op('Pad', [x, i64([0, 0, 1, 2, 0, 0, 2, 1])]),
    ['Pad'],
    input,
  );
  check('other padding is not', op('Pad', [x, i64([0, 0, 1, 2, 0, 0, 2, 1]), f32(0.5)]));
  check('parts with one scale join as bytes', op('Concat', [x, x], { axis: 1 }), ['Concat'], input);
  check('parts with two scales do not', op('Concat', [x, dequantize('x', result)], { axis: 1 }));
  testQuantized('a float result takes an epilogue', feeds, op('Tanh', [conv(x, [5, 18, 3, 3])]), {
    steps: ['IntegerConv'],
  });
});

describe('dynamic quantisation', () => {
  const [a, scale, zeroPoint] = opWithOutputs(3, 'DynamicQuantizeLinear', ['x']);
  const sums = op('MatMulInteger', [a, bytes('int8', [40, 40]), zeroPoint, bytes('int8', [40])]);
  const scaled = op('Mul', [cast(sums, 'float32'), op('Mul', [scale, scales([40])])]);
  testQuantized(
    'takes its scales, bias, activation and residual into the product',
    { x: floats([2, 5, 40]) },
    op('Add', [op('Gelu', [op('Add', [floats([40]), scaled])]), 'x']),
    { steps: ['FitQuantization', 'Quantize', 'Cast', 'Pointwise', 'IntegerMatMul'] },
  );
  testQuantized('gives zeros for zeros', { x: floats([2, 40], [0, 0]) }, scaled);
});

describe('quantised weights alone', () => {
  const ids = { ids: typed('int64', [2, 5], [0, 49]) };
  const table = bytes('uint8', [50, 24]);
  for (const [title, shape, attributes, steps] of [
    ['one scale', [], {}, ['Gather', 'Dequantize']],
    ['a scale for each column', [24], { axis: 1 }, ['Gather', 'Dequantize']],
    ['a scale for each row', [50], { axis: 0 }, ['Gather', 'Gather', 'Gather', 'Dequantize']],
    ['blocks', [50, 3], { axis: 1, block_size: 8 }, ['Gather', 'Gather', 'Gather', 'Dequantize']],
  ]) {
    const rows = op('Gather', [
      dequantize(table, [scales(shape), bytes('uint8', shape)], attributes),
      'ids',
    ]);
    testQuantized(`a table with ${title} is dequantised after the gather`, ids, rows, { steps });
  }

  const x = { x: floats([3, 520]) };
  const int4 = { ...bytes('uint8', [(520 * 512) / 2]), dtype: 'int4', shape: [520, 512] };
  for (const [title, matrix] of [
    ['int8 by column', weights([520, 512], 1)],
    ['uint8', dequantize(bytes('uint8', [520, 512]), encoding('uint8', 0.01, 9))],
    ['int4 in blocks', dequantize(int4, [scales([17, 512])], { axis: 0, block_size: 32 })],
  ]) {
    testQuantized(`a large matrix of ${title} stays packed`, x, op('MatMul', ['x', matrix]), {
      steps: ['BlockMatMul'],
    });
  }
});

describe('float16', () => {
  const halves = (shape) => typed('float16', shape);
  const tolerance = { ofLargest: 2 ** -8 };
  const dense = (x) => op('Relu', [op('Add', [op('MatMul', [x, halves([24, 24])]), halves([24])])]);
  const feeds = { x: floats([3, 24]) };

  testQuantized(
    'is computed in float32, with casts at the edges alone',
    feeds,
    cast(
      op('Softmax', [op('Mul', [dense(dense(cast('x', 'float16'))), array('float16', 0.125)])]),
      'float32',
    ),
    { tolerance, steps: ['Cast', 'Cast', 'MatMul', 'MatMul', 'Softmax'] },
  );
  testQuantized(
    'tables are widened after the gather',
    { ids: typed('int64', [2, 5], [0, 49]) },
    cast(dense(op('Gather', [halves([50, 24]), 'ids'])), 'float32'),
    { tolerance, steps: ['Gather', 'Cast', 'MatMul'] },
  );
});
