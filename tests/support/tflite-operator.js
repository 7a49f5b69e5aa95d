import { mapValues } from './arrays.js';
import { runLitert } from './litert.js';
import { describeCase, expectModel, singleNode } from './operator-cases.js';
import { encodeTflite } from './tflite-model.js';
import { BUILTINS } from './tflite-schema.js';

const DATA_OPERAND = { SPLIT: 1, TRANSPOSE_CONV: 2 };

const withShape = ({ dtype }, shape) => ({ dtype, shape });
export const allDynamic = (value) =>
  withShape(
    value,
    value.shape.map(() => null),
  );
const dynamicButChannels = (value) =>
  withShape(
    value,
    value.shape.map((length, axis, { length: rank }) => (axis < rank - 1 ? null : length)),
  );

/** The shapes of the tensors that a graph computes, which a converter would write into the file. */
export async function computedShapes(graph, feeds, options) {
  const outputs = graph.nodes.flatMap((node) => node.outputs);
  const results = await runLitert(encodeTflite({ ...graph, outputs }), feeds, options);
  return mapValues(results, ({ dtype, shape }) => ({ dtype, shape }));
}

/**
 * Registers a test of one TFLite operator against LiteRT: with constant parameters, with dynamic
 * dimensions, and with every operand fed. The options are those of the ONNX `testOperator`, and
 * `outputShape` for an operator whose shape LiteRT reads from the file.
 */
export function testOperator(type, operands, attributes = {}, options = {}) {
  const { outputs = 1, tolerance, fixedShapes, outputShape = [] } = options;
  const operator = { type, operands, attributes, outputs };
  const isData = (index) => index === (DATA_OPERAND[type] ?? 0);

  test(describeCase(type, operands, attributes), async () => {
    const { graph, feeds } = singleNode(operator, isData);
    const original = encodeTflite(graph, { annotations: { y0: { shape: outputShape } } });
    const expected = await runLitert(original, feeds, { referenceKernels: type in BUILTINS });
    const check = { feeds, expected, tolerance, shapesKnown: true };
    await expectModel('constant parameters', encodeTflite(graph, { annotations: expected }), check);

    if (!fixedShapes) {
      const dynamic = { ...graph, inputs: mapValues(feeds, dynamicButChannels) };
      const annotations = mapValues(expected, allDynamic);
      await expectModel('dynamic dimensions', encodeTflite(dynamic, { annotations }), check);
    }

    const fed = singleNode(operator, () => true);
    const bytes = encodeTflite(fed.graph, { annotations: expected });
    await expectModel('every operand fed', bytes, {
      ...check,
      feeds: fed.feeds,
      shapesKnown: false,
    });
  });
}

/** `testOperator` with other default options. */
export const operatorTester = (defaults) => (type, operands, attributes, options) =>
  testOperator(type, operands, attributes, { ...defaults, ...options });
