// ONNX's own node tests, read from the `onnx` package in the Python environment.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { NUMERIC } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { toTensors, withModel } from '../support/lanewise.js';
import { decodeOnnx, decodeTensor, dtypeOf } from '../support/onnx-model.js';
import { PYTHON } from '../support/python.js';

const OPERATORS = new Set(
  `Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast CastLike Ceil Clip Concat Constant
   ConstantOfShape Conv ConvTranspose Cos CumSum DepthToSpace Div Dropout Elu Equal Erf Exp Expand
   Flatten Floor Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalMaxPool Greater
   GreaterOrEqual HardSigmoid HardSwish Identity InstanceNormalization IsInf IsNaN
   LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax MatMul Max MaxPool Mean Min Mod Mul
   Neg Not Or Pad Pow PRelu Range Reciprocal ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin
   ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize Round Shape Sigmoid Sign Sin Size Slice
   Softmax Softplus SpaceToDepth Split Sqrt Squeeze Sub Sum Tan Tanh Tile Transpose Unsqueeze
   Upsample Where Xor`.split(/\s+/),
);
const DTYPES = new Set([...NUMERIC, 'bool']);

// The tolerances of ONNX's test runner.
const TOLERANCE = { relative: 1e-3, absolute: 1e-7 };
const BFLOAT16_TOLERANCE = { ...TOLERANCE, relative: 2 ** -6 };

function findCases() {
  const script = 'import importlib.util as util; print(util.find_spec("onnx").origin, end="")';
  const packageFile = execFileSync(PYTHON, ['-c', script], { encoding: 'utf8' });
  const root = join(packageFile, '../backend/test/data/node');
  return readdirSync(root).map((name) => {
    const bytes = readFileSync(join(root, name, 'model.onnx'));
    return {
      name,
      bytes,
      graph: decodeOnnx(bytes).graph,
      data: join(root, name, 'test_data_set_0'),
    };
  });
}

function isImplemented({ domain, opType, input, output, attribute }) {
  const isTraining =
    opType === 'Dropout' ? input.length > 2 : opType === 'BatchNormalization' && output.length > 1;
  const wantsIndices = opType === 'MaxPool' && output.length > 1;
  const castTargets = attribute
    .filter(({ name }) => name === 'to')
    .map(({ i }) => dtypeOf(Number(i)));
  return (
    domain === '' &&
    OPERATORS.has(opType) &&
    !isTraining &&
    !wantsIndices &&
    castTargets.every((dtype) => DTYPES.has(dtype))
  );
}

const isPlainTensor = ({ type }) =>
  type.value.case === 'tensorType' && DTYPES.has(dtypeOf(type.value.value.elemType));

const mustRun = ({ graph }) =>
  graph.node.every(isImplemented) && [...graph.input, ...graph.output].every(isPlainTensor);

function readTensors(values, folder, prefix) {
  const read = (index) => decodeTensor(readFileSync(join(folder, `${prefix}_${index}.pb`)));
  return Object.fromEntries(values.map(({ name }, index) => [name, read(index)]));
}

function runCase({ bytes, graph, data }) {
  return withModel(bytes, async (model) => {
    const actual = await model.run(toTensors(readTensors(graph.input, data, 'input')));
    const expected = readTensors(graph.output, data, 'output');
    const isBfloat16 = Object.values(expected).some(({ dtype }) => dtype === 'bfloat16');
    expectClose(actual, expected, isBfloat16 ? BFLOAT16_TOLERANCE : TOLERANCE);
  });
}

const CASES = findCases();

test('the package holds the whole suite', () => {
  expect(CASES.length).toBeGreaterThan(1700);
  expect(CASES.filter(mustRun).length).toBeGreaterThan(900);
});

describe('is right', () => {
  for (const testCase of CASES.filter(mustRun)) test(testCase.name, () => runCase(testCase));
});

describe('is right or refused', () => {
  for (const testCase of CASES.filter((candidate) => !mustRun(candidate))) {
    test(testCase.name, () =>
      runCase(testCase).catch((error) => {
        if (error.code !== 'UNSUPPORTED') throw error;
      }),
    );
  }
});
