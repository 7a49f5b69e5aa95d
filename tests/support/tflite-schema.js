// The part of TFLite's schema.fbs that the tests write. A table lists its fields in id order as
// `name: type`, where a type is a scalar, 'string', an enum, another table, or [element type].

const enumOf = (...names) => ({ enumNames: names });

export const TENSOR_TYPE = enumOf(
  ...`float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64`.split(' '),
);
const activation = enumOf('NONE', 'RELU', 'RELU_N1_TO_1', 'RELU6', 'TANH');
const strided = { padding: enumOf('SAME', 'VALID'), strideW: 'Int32', strideH: 'Int32' };
const dilated = { dilationW: 'Int32', dilationH: 'Int32' };
const sampling = { alignCorners: 'Int8', halfPixelCenters: 'Int8' };

const POOL = [5, { ...strided, filterW: 'Int32', filterH: 'Int32', activation }];
const REDUCER = [27, { keepDims: 'Int8' }];
const SLICE_MASKS = {
  beginMask: 'Int32',
  endMask: 'Int32',
  ellipsisMask: 'Int32',
  newAxisMask: 'Int32',
  shrinkAxisMask: 'Int32',
  offset: 'Int8',
};

/** Each operator's code, then its member of the BuiltinOptions union and that table. */
export const BUILTINS = {
  ABS: [101],
  ADD: [0, 11, { activation }],
  AVERAGE_POOL_2D: [1, ...POOL],
  BATCH_MATMUL: [126, 101, { adjX: 'Int8', adjY: 'Int8' }],
  CAST: [53],
  CONCATENATION: [2, 10, { axis: 'Int32', activation }],
  CONV_2D: [3, 1, { ...strided, activation, ...dilated }],
  CUSTOM: [32],
  DEPTH_TO_SPACE: [5, 94, { blockSize: 'Int32' }],
  DEPTHWISE_CONV_2D: [4, 2, { ...strided, depthMultiplier: 'Int32', activation, ...dilated }],
  DEQUANTIZE: [6],
  DIV: [42, 29, { activation }],
  ELU: [111],
  EXP: [47],
  EXPAND_DIMS: [70],
  FULLY_CONNECTED: [9, 8, { activation, weightsFormat: 'Int8', keepNumDims: 'Int8' }],
  GATHER: [36, 23, { axis: 'Int32', batchDims: 'Int32' }],
  GELU: [150, 116, { approximate: 'Int8' }],
  HARD_SWISH: [117],
  LEAKY_RELU: [98, 75, { alpha: 'Float32' }],
  LOG: [73],
  LOGISTIC: [14],
  LSH_PROJECTION: [15],
  MAX_POOL_2D: [17, ...POOL],
  MAXIMUM: [55],
  MEAN: [40, ...REDUCER],
  MINIMUM: [57],
  MIRROR_PAD: [100, 77, { mode: enumOf('REFLECT', 'SYMMETRIC') }],
  MUL: [18, 21, { activation }],
  NEG: [59],
  PACK: [83, 59, { valuesCount: 'Int32', axis: 'Int32' }],
  PAD: [34],
  PADV2: [60],
  POW: [78],
  PRELU: [54],
  REDUCE_MAX: [82, ...REDUCER],
  REDUCE_MIN: [89, ...REDUCER],
  REDUCE_PROD: [81, ...REDUCER],
  RELU: [19],
  RELU_N1_TO_1: [20],
  RELU6: [21],
  RESHAPE: [22, 17, { newShape: ['Int32'] }],
  RESIZE_BILINEAR: [23, 15, { newHeight: 'Int32', newWidth: 'Int32', ...sampling }],
  RESIZE_NEAREST_NEIGHBOR: [97, 74, sampling],
  RSQRT: [76],
  SHAPE: [77, 55, { dtype: TENSOR_TYPE }],
  SLICE: [65],
  SOFTMAX: [25, 9, { beta: 'Float32' }],
  SPACE_TO_DEPTH: [26, 19, { blockSize: 'Int32' }],
  SPLIT: [49, 35, { numSplits: 'Int32' }],
  SQRT: [75],
  SQUARE: [92],
  SQUARED_DIFFERENCE: [99],
  SQUEEZE: [43, 30, { squeezeDims: ['Int32'] }],
  STRIDED_SLICE: [45, 32, SLICE_MASKS],
  SUB: [41, 28, { activation }],
  SUM: [74, ...REDUCER],
  TANH: [28],
  TRANSPOSE: [39],
  TRANSPOSE_CONV: [67, 49, { ...strided, activation }],
  UNPACK: [88, 64, { num: 'Int32', axis: 'Int32' }],
};

const TENSOR = {
  shape: ['Int32'],
  dtype: TENSOR_TYPE,
  buffer: 'Int32',
  name: 'string',
  quantization: { min: ['Float32'], max: ['Float32'], scale: ['Float32'], zeroPoint: ['Int64'] },
  isVariable: 'Int8',
  sparsity: {},
  shapeSignature: ['Int32'],
};

const OPERATOR = {
  opcodeIndex: 'Int32',
  inputs: ['Int32'],
  outputs: ['Int32'],
  optionsType: 'Int8',
  options: ({ optionsTable }) => optionsTable,
  customOptions: 'bytes',
};

const TENSOR_MAP = { name: 'string', tensorIndex: 'Int32' };

export const MODEL = {
  version: 'Int32',
  operatorCodes: [
    { deprecatedCode: 'Int8', customCode: 'string', version: 'Int32', code: 'Int32' },
  ],
  subgraphs: [{ tensors: [TENSOR], inputs: ['Int32'], outputs: ['Int32'], operators: [OPERATOR] }],
  description: 'string',
  buffers: [{ data: 'bytes' }],
  metadataBuffer: ['Int32'],
  metadata: [{}],
  signatures: [{ inputs: [TENSOR_MAP], outputs: [TENSOR_MAP], key: 'string' }],
};
