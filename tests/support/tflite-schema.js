// The part of TFLite's schema.fbs that the tests write. A table lists its fields in id order as
// `name: type`, where a type is a scalar, 'string', an enum, another table, or [element type].

import { readFileSync } from 'node:fs';

const NAMES_HEADER = new URL('../../src/formats/tflite/builtin_names.h', import.meta.url);

/** By code. LiteRT runs the same files, so a wrong code fails a comparison. */
export const BUILTINS = readFileSync(NAMES_HEADER, 'utf8').match(/\b[A-Z][A-Z\d_]+(?= )/g);

const enumOf = (...names) => ({ enumNames: names });

const TENSOR_TYPE = enumOf(
  ...`float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64`.split(' '),
  ...`complex128 uint64 resource variant uint32 uint16 int4 bfloat16 int2`.split(' '),
);
const activation = enumOf('NONE', 'RELU', 'RELU_N1_TO_1', 'RELU6', 'TANH');
const strided = { padding: enumOf('SAME', 'VALID'), strideW: 'Int32', strideH: 'Int32' };
const dilated = { dilationW: 'Int32', dilationH: 'Int32' };
const sampling = { alignCorners: 'Int8', halfPixelCenters: 'Int8' };

const POOL = [5, { ...strided, filterW: 'Int32', filterH: 'Int32', activation }];
const REDUCER = [27, { keepDims: 'Int8' }];
const CONV_3D = [
  106,
  {
    padding: strided.padding,
    strideD: 'Int32',
    ...strided,
    activation,
    dilationD: 'Int32',
    ...dilated,
  },
];
const LSTM = { activation, cellClip: 'Float32', projectionClip: 'Float32' };
const SLICE_MASKS = {
  beginMask: 'Int32',
  endMask: 'Int32',
  ellipsisMask: 'Int32',
  newAxisMask: 'Int32',
  shrinkAxisMask: 'Int32',
  offset: 'Int8',
};

/**
 * Each operator's member of the BuiltinOptions union, and that table. A last 2 stands for the union
 * BuiltinOptions2.
 */
export const OPTIONS = {
  ADD: [11, { activation }],
  ARG_MAX: [40, { dtype: TENSOR_TYPE }],
  ARG_MIN: [57, { dtype: TENSOR_TYPE }],
  AVERAGE_POOL_2D: POOL,
  BATCH_MATMUL: [101, { adjX: 'Int8', adjY: 'Int8' }],
  BIDIRECTIONAL_SEQUENCE_LSTM: [69, { ...LSTM, mergeOutputs: 'Int8', timeMajor: 'Int8' }],
  BIDIRECTIONAL_SEQUENCE_RNN: [70, { timeMajor: 'Int8', activation, mergeOutputs: 'Int8' }],
  BUCKETIZE: [115, { boundaries: ['Float32'] }],
  CALL_ONCE: [103, { subgraph: 'Int32' }],
  CONCATENATION: [10, { axis: 'Int32', activation }],
  CONV_2D: [1, { ...strided, activation, ...dilated }],
  CONV_3D: CONV_3D,
  CONV_3D_TRANSPOSE: CONV_3D,
  CUMSUM: [102, { exclusive: 'Int8', reverse: 'Int8' }],
  DEPTHWISE_CONV_2D: [2, { ...strided, depthMultiplier: 'Int32', activation, ...dilated }],
  DEPTH_TO_SPACE: [94, { blockSize: 'Int32' }],
  DIV: [29, { activation }],
  FAKE_QUANT: [58, { min: 'Float32', max: 'Float32', numBits: 'Int32' }],
  FULLY_CONNECTED: [8, { activation, weightsFormat: 'Int8', keepNumDims: 'Int8' }],
  GATHER: [23, { axis: 'Int32', batchDims: 'Int32' }],
  GELU: [116, { approximate: 'Int8' }],
  IF: [92, { thenSubgraph: 'Int32', elseSubgraph: 'Int32' }],
  L2_NORMALIZATION: [12, { activation }],
  L2_POOL_2D: POOL,
  LEAKY_RELU: [75, { alpha: 'Float32' }],
  LOCAL_RESPONSE_NORMALIZATION: [
    13,
    { radius: 'Int32', bias: 'Float32', alpha: 'Float32', beta: 'Float32' },
  ],
  LSTM: [14, { ...LSTM, kernelType: 'Int8' }],
  MAX_POOL_2D: POOL,
  MEAN: REDUCER,
  MIRROR_PAD: [77, { mode: enumOf('REFLECT', 'SYMMETRIC') }],
  MUL: [21, { activation }],
  ONE_HOT: [61, { axis: 'Int32' }],
  PACK: [59, { valuesCount: 'Int32', axis: 'Int32' }],
  REDUCE_ALL: REDUCER,
  REDUCE_ANY: REDUCER,
  REDUCE_MAX: REDUCER,
  REDUCE_MIN: REDUCER,
  REDUCE_PROD: REDUCER,
  RESHAPE: [17, { newShape: ['Int32'] }],
  RESIZE_BILINEAR: [15, { newHeight: 'Int32', newWidth: 'Int32', ...sampling }],
  RESIZE_NEAREST_NEIGHBOR: [74, sampling],
  REVERSE_SEQUENCE: [87, { sequenceAxis: 'Int32', batchAxis: 'Int32' }],
  RNN: [7, { activation }],
  SHAPE: [55, { dtype: TENSOR_TYPE }],
  SOFTMAX: [9, { beta: 'Float32' }],
  SPACE_TO_DEPTH: [19, { blockSize: 'Int32' }],
  SPARSE_TO_DENSE: [50, {}],
  SPLIT: [35, { numSplits: 'Int32' }],
  SPLIT_V: [79, { numSplits: 'Int32' }],
  SQUEEZE: [30, { squeezeDims: ['Int32'] }],
  STABLEHLO_COMPOSITE: [21, { name: 'string', subgraph: 'Int32', compositeAttributes: 'bytes' }, 2],
  STABLEHLO_PAD: [10, { before: ['Int64'], after: ['Int64'], between: ['Int64'] }, 2],
  STRIDED_SLICE: [32, SLICE_MASKS],
  SUB: [28, { activation }],
  SUM: REDUCER,
  SVDF: [6, { rank: 'Int32', activation }],
  TRANSPOSE_CONV: [49, { ...strided, activation }],
  UNIDIRECTIONAL_SEQUENCE_LSTM: [71, { ...LSTM, timeMajor: 'Int8' }],
  UNIDIRECTIONAL_SEQUENCE_RNN: [31, { timeMajor: 'Int8', activation }],
  UNIQUE: [80, { indexType: TENSOR_TYPE }],
  UNPACK: [64, { num: 'Int32', axis: 'Int32' }],
  VAR_HANDLE: [111, { container: 'string', sharedName: 'string' }],
  WHILE: [93, { conditionSubgraph: 'Int32', bodySubgraph: 'Int32' }],
};

const QUANTIZATION = {
  min: ['Float32'],
  max: ['Float32'],
  scale: ['Float32'],
  zeroPoint: ['Int64'],
  detailsType: 'Int8',
  details: { scales: 'Int32', zeroPoints: 'Int32', blockSize: 'Int32' },
  axis: 'Int32',
};

/** The members of the SparseIndexVector union count from 1. */
const indexList = (type) => ({ values: [['Int32', 'Int16', 'Int8'][type - 1]] });

const SPARSE_LEVEL = {
  isCompressed: 'Int8',
  denseSize: 'Int32',
  segmentsType: 'Int8',
  segments: ({ segmentsType }) => indexList(segmentsType),
  indicesType: 'Int8',
  indices: ({ indicesType }) => indexList(indicesType),
};

const TENSOR = {
  shape: ['Int32'],
  dtype: TENSOR_TYPE,
  buffer: 'Int32',
  name: 'string',
  quantization: QUANTIZATION,
  isVariable: 'Int8',
  sparsity: { traversalOrder: ['Int32'], blockMap: ['Int32'], levels: [SPARSE_LEVEL] },
  shapeSignature: ['Int32'],
};

const OPERATOR = {
  opcodeIndex: 'Int32',
  inputs: ['Int32'],
  outputs: ['Int32'],
  optionsType: 'Int8',
  options: ({ optionsTable }) => optionsTable,
  customOptions: 'bytes',
  customOptionsFormat: 'Int8',
  mutatingVariableInputs: ['Int8'],
  intermediates: ['Int32'],
  largeCustomOptionsOffset: 'Int64',
  largeCustomOptionsSize: 'Int64',
  options2Type: 'Int8',
  options2: ({ optionsTable }) => optionsTable,
};

const TENSOR_MAP = { name: 'string', tensorIndex: 'Int32' };

export const MODEL = {
  version: 'Int32',
  operatorCodes: [
    { deprecatedCode: 'Int8', customCode: 'string', version: 'Int32', code: 'Int32' },
  ],
  subgraphs: [{ tensors: [TENSOR], inputs: ['Int32'], outputs: ['Int32'], operators: [OPERATOR] }],
  description: 'string',
  buffers: [{ data: 'bytes', offset: 'Int64', size: 'Int64' }],
  metadataBuffer: ['Int32'],
  metadata: [{}],
  signatures: [
    {
      inputs: [TENSOR_MAP],
      outputs: [TENSOR_MAP],
      key: 'string',
      tag: 'string',
      subgraph: 'Int32',
    },
  ],
};
