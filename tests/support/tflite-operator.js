import { mapValues } from './arrays.js';
import { expectClose } from './close.js';
import { toTensors, withModel } from './lanewise.js';
import { runLitert, runLitertSteps } from './litert.js';
import { describeCase, expectModel, singleNode } from './operator-cases.js';
import { encodeTflite } from './tflite-model.js';
import { BUILTINS } from './tflite-schema.js';

/** The operand that is fed while the others are constants, if it is not the first. */
const DATA_OPERAND = {
  CONV_3D_TRANSPOSE: 2,
  FILL: 1,
  SCATTER_ND: 1,
  SPARSE_TO_DENSE: 2,
  SPLIT: 1,
  TRANSPOSE_CONV: 2,
};

/** The operand that converters always write as a constant, and that is refused if it is not. */
const CONSTANT_OPERAND = {
  ARG_MAX: 1,
  ARG_MIN: 1,
  NON_MAX_SUPPRESSION_V5: 5,
  SPLIT: 0,
  SPLIT_V: 2,
  TRANSPOSE: 1,
};

/** The operators of which a test file has declared a comparison with LiteRT so far. */
export const compared = new Set();

const withShape = (value, shape) => ({ ...value, shape });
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
 * dimensions, and with every operand fed. The options are those of the ONNX `testOperator`, and:
 *
 * - `outputShape`, for an operator whose shape LiteRT reads from the file;
 * - `shapesKnown: false`, where the shapes of the results depend on the data;
 * - `fixedOperands`, to leave out the form with every operand fed;
 * - `referenceKernels: false`, to compare with what LiteRT runs by default.
 */
export function testOperator(type, operands, attributes = {}, options = {}) {
  const { outputs = attributes.results?.length ?? 1, tolerance, outputShape = [] } = options;
  const { shapesKnown = true, referenceKernels = BUILTINS.includes(type) } = options;
  const operator = { type, operands, attributes, outputs };
  const isData = (index) => index === (DATA_OPERAND[type] ?? 0);
  const mayBeFed = (index) => index !== CONSTANT_OPERAND[type];
  const { results, ...shown } = attributes;
  compared.add(type);

  test(describeCase(type, operands, shown), async () => {
    const { graph, feeds } = singleNode(operator, isData);
    const annotations = results?.[0].shape ? {} : { y0: { shape: outputShape } };
    const original = encodeTflite(graph, { annotations });
    const expected = await runLitert(original, feeds, { referenceKernels });
    const check = { feeds, expected, tolerance, shapesKnown };
    await expectModel('constant parameters', encodeTflite(graph, { annotations: expected }), check);

    if (!options.fixedShapes) {
      const dynamic = { ...graph, inputs: mapValues(feeds, dynamicButChannels) };
      const bytes = encodeTflite(dynamic, { annotations: mapValues(expected, allDynamic) });
      await expectModel('dynamic dimensions', bytes, check);
    }
    if (!options.fixedOperands && operands.length > 1) {
      const fed = singleNode(operator, mayBeFed);
      const bytes = encodeTflite(fed.graph, { annotations: expected });
      const loose = { ...check, feeds: fed.feeds, shapesKnown: false };
      await expectModel('every operand fed', bytes, loose);
    }
  });
}

/**
 * Asserts that one loaded model gives what one interpreter gives on each `{ feeds, signature }` in
 * turn, and does so again after a reset.
 */
export async function expectSteps(bytes, steps, { tolerance, referenceKernels = true } = {}) {
  const expected = await runLitertSteps(bytes, steps, { referenceKernels });
  await withModel(bytes, async (model) => {
    for (let round = 0; round < 2; round++) {
      for (const [step, { feeds, signature }] of steps.entries()) {
        expectClose(await model.run(toTensors(feeds), { signature }), expected[step], tolerance);
      }
      await model.reset();
    }
  });
}

/** Registers `expectSteps` as a test of every operator in a graph and its subgraphs. */
export function testGraph(title, graph, steps, options = {}) {
  for (const { nodes } of [graph, ...(options.subgraphs ?? [])]) {
    for (const { type } of nodes) compared.add(type);
  }
  test(title, () => expectSteps(encodeTflite(graph, options), steps, options));
}

/** `testOperator` with other default options. */
export const operatorTester = (defaults) => (type, operands, attributes, options) =>
  testOperator(type, operands, attributes, { ...defaults, ...options });
