import { mapValues } from './arrays.js';
import { symbolic } from './graph.js';
import { encodeOnnx } from './onnx-model.js';
import { runOnnxRuntime } from './onnx-references.js';
import { describeCase, expectModel, singleNode } from './operator-cases.js';

const firstOperand = (index) => index === 0;

// Operands such as axes and sizes keep their length, since it decides the rank of the result.
function declareSymbolic(value, name) {
  const isParameterList = value.shape.length === 1 && (name !== 'x0' || value.dtype === 'int64');
  return isParameterList ? value : symbolic(value, name);
}

const FORMS = [
  { name: 'constant parameters and fixed shapes', isFed: firstOperand },
  { name: 'constant parameters and symbolic shapes', isFed: firstOperand, isSymbolic: true },
  { name: 'every operand fed', isFed: () => true, isSymbolic: true, mayDefer: true },
  { name: 'every operand constant', isFed: () => false },
];

/**
 * Registers a test of one ONNX node, in each of the forms above. Options:
 *
 * - `expected`: the outputs in order; without it they come from `reference`.
 * - `outputs`: how many outputs the node has.
 * - `fixedShapes`: the result's rank depends on the lengths, so they cannot be symbolic.
 * - `shapeFromData`: the result's shape depends on the values of the first operand.
 */
export function testOperator(type, operands, attributes = {}, options = {}) {
  const {
    opset = 21,
    reference = runOnnxRuntime,
    outputs = options.expected?.length ?? 1,
  } = options;
  const operator = { type, operands, attributes, outputs };

  async function expectedOutputs() {
    if (options.expected) {
      return Object.fromEntries(options.expected.map((value, index) => [`y${index}`, value]));
    }
    const { graph, feeds } = singleNode(operator, firstOperand);
    return reference(encodeOnnx(graph, { opset }), feeds);
  }

  test(`${describeCase(type, operands, attributes)}, opset ${opset}`, async () => {
    const expected = await expectedOutputs();
    for (const { name, isFed, isSymbolic, mayDefer } of FORMS) {
      const { graph, feeds } = singleNode(operator, isFed);
      if (isSymbolic && !options.fixedShapes) graph.inputs = mapValues(feeds, declareSymbolic);
      const shapesKnown = !mayDefer && !options.shapeFromData;
      const { tolerance } = options;
      await expectModel(name, encodeOnnx(graph, { opset }), {
        feeds,
        expected,
        tolerance,
        shapesKnown,
      });
    }
  });
}

/** `testOperator` with other default options. */
export const operatorTester = (defaults) => (type, operands, attributes, options) =>
  testOperator(type, operands, attributes, { ...defaults, ...options });
