import { bytesOf } from './arrays.js';
import { encodeFlatbuffer } from './flatbuffer.js';
import { BUILTINS, MODEL } from './tflite-schema.js';

const LARGEST_OLD_CODE = 127;

/** Any type that is not a built-in operator is written as a custom one. */
function operatorCode(type, oldCodes) {
  const [code] = BUILTINS[type] ?? BUILTINS.CUSTOM;
  return {
    deprecatedCode: Math.min(code, LARGEST_OLD_CODE),
    code: oldCodes ? undefined : code,
    customCode: type in BUILTINS ? undefined : type,
  };
}

/** A dimension that is not a number is dynamic: 1 in the shape and -1 in its signature. */
function shapeFields(shape) {
  if (shape.every(Number.isInteger)) return { shape };
  const withDynamicAs = (mark) => shape.map((length) => (Number.isInteger(length) ? length : mark));
  return { shape: withDynamicAs(1), shapeSignature: withDynamicAs(-1) };
}

/** Every tensor by name. A node's `dtype` attribute sets its result type where that is new. */
function declareTensors({ inputs, constants, nodes }, annotations) {
  const declared = { ...inputs, ...constants };
  for (const { inputs: operands, outputs, attributes } of nodes) {
    const dtypes = operands.filter(Boolean).map((name) => declared[name].dtype);
    const dtype = attributes.dtype ?? (dtypes.includes('float32') ? 'float32' : dtypes[0]);
    for (const name of outputs) declared[name] = { dtype, shape: [], ...annotations[name] };
  }
  return declared;
}

/**
 * Serialises a flat graph (see graph.js).
 *
 * - `annotations` gives the shapes of computed tensors.
 * - `signature` is `{ inputs, outputs }`, each mapping public names to tensor names.
 * - `oldCodes` writes only the one-byte operator code, as converters did before TensorFlow 2.4.
 */
export function encodeTflite(graph, { annotations = {}, signature, oldCodes = false } = {}) {
  const declared = declareTensors(graph, annotations);
  const names = Object.keys(declared);
  const indexOf = (name) => names.indexOf(name);
  const types = [...new Set(graph.nodes.map(({ type }) => type))];

  const buffers = [{}];
  const tensors = Object.entries(declared).map(([name, value]) => {
    const buffer = name in graph.constants ? buffers.push({ data: bytesOf(value) }) - 1 : 0;
    const { dtype, shape, quantization } = value;
    return { name, dtype, buffer, quantization, ...shapeFields(shape) };
  });

  const operators = graph.nodes.map(({ type, inputs, outputs, attributes }) => {
    const [, optionsType, optionsTable] = BUILTINS[type] ?? [];
    return {
      opcodeIndex: types.indexOf(type),
      inputs: inputs.map(indexOf),
      outputs: outputs.map(indexOf),
      customOptions: attributes.customOptions,
      ...(optionsType &&
        !attributes.omitOptions && { optionsType, optionsTable, options: attributes }),
    };
  });

  const tensorMaps = (record) =>
    Object.entries(record).map(([name, tensor]) => ({ name, tensorIndex: indexOf(tensor) }));
  const inputs = Object.keys(graph.inputs).map(indexOf);
  const model = {
    version: 3,
    operatorCodes: types.map((type) => operatorCode(type, oldCodes)),
    subgraphs: [{ tensors, operators, inputs, outputs: graph.outputs.map(indexOf) }],
    buffers,
    signatures: signature && [
      {
        key: 'serving_default',
        inputs: tensorMaps(signature.inputs),
        outputs: tensorMaps(signature.outputs),
      },
    ],
  };
  return encodeFlatbuffer(MODEL, model, 'TFL3');
}
