import { bytesOf, i32 } from './arrays.js';
import { encodeFlatbuffer } from './flatbuffer.js';
import { BUILTINS, MODEL, OPTIONS } from './tflite-schema.js';

const LARGEST_OLD_CODE = 127;
/** Where it is not 1. */
const FIRST_VERSIONS = { BROADCAST_TO: 2 };

/** Any type that is not a built-in operator is written as a custom one. */
function operatorCode(type, oldCodes) {
  const isBuiltin = BUILTINS.includes(type);
  const code = BUILTINS.indexOf(isBuiltin ? type : 'CUSTOM');
  return {
    deprecatedCode: Math.min(code, LARGEST_OLD_CODE),
    code: oldCodes ? undefined : code,
    version: FIRST_VERSIONS[type],
    customCode: isBuiltin ? undefined : type,
  };
}

/** A dimension that is not a number is dynamic: 1 in the shape and -1 in its signature. */
function shapeFields(shape) {
  if (shape.every(Number.isInteger)) return { shape };
  const withDynamicAs = (mark) => shape.map((length) => (Number.isInteger(length) ? length : mark));
  return { shape: withDynamicAs(1), shapeSignature: withDynamicAs(-1) };
}

/**
 * Every tensor by name. A node's `dtype` attribute sets its result type where that is new, and its
 * `results` attribute lists anything else that the file is to say of each result.
 */
function declareTensors({ inputs, constants, nodes }, annotations = {}) {
  const declared = { ...inputs, ...constants };
  for (const { inputs: operands, outputs, attributes } of nodes) {
    const dtypes = operands.filter(Boolean).map((name) => declared[name].dtype);
    const dtype = attributes.dtype ?? (dtypes.includes('float32') ? 'float32' : dtypes[0]);
    outputs.forEach((name, index) => {
      declared[name] = { dtype, shape: [], ...attributes.results?.[index], ...annotations[name] };
    });
    attributes.intermediates?.forEach((value, index) => (declared[`${outputs}/${index}`] = value));
  }
  return declared;
}

/** The count, the offset of each string and of the end, and then the text. */
function stringBytes(strings) {
  const texts = strings.map((text) => Buffer.from(text));
  const offsets = [4 * (texts.length + 2)];
  for (const { length } of texts) offsets.push(offsets.at(-1) + length);
  return Buffer.concat([bytesOf(i32([texts.length, ...offsets])), ...texts]);
}

function optionFields(type, attributes) {
  const [member, optionsTable, union = ''] = OPTIONS[type] ?? [];
  if (!member || attributes.omitOptions) return {};
  return { optionsTable, [`options${union}Type`]: member, [`options${union}`]: attributes };
}

/** Quantisation in blocks names the tensor of its scales. */
function withTensorIndices(quantization, indexOf) {
  if (!quantization?.details) return quantization;
  const { scales, blockSize } = quantization.details;
  return { ...quantization, details: { scales: indexOf(scales), zeroPoints: -1, blockSize } };
}

/** Adds the graph's constants to `buffers`, but for those that name a `buffer`, counting from 1. */
function describeSubgraph(graph, annotations, types, buffers) {
  const declared = declareTensors(graph, annotations);
  const names = Object.keys(declared);
  const indexOf = (name) => names.indexOf(name);

  const tensors = Object.entries(declared).map(([name, value]) => {
    const hasData = name in graph.constants && !value.isVariable;
    const data = hasData && (value.dtype === 'string' ? stringBytes(value.data) : bytesOf(value));
    const buffer = value.buffer ?? (hasData ? buffers.push({ data }) - 1 : 0);
    const quantization = withTensorIndices(value.quantization, indexOf);
    return { ...value, name, buffer, quantization, ...shapeFields(value.shape) };
  });
  const operators = graph.nodes.map(({ type, inputs, outputs, attributes }) => ({
    opcodeIndex: types.indexOf(type),
    inputs: inputs.map(indexOf),
    outputs: outputs.map(indexOf),
    intermediates: attributes.intermediates?.map((_, index) => indexOf(`${outputs}/${index}`)),
    customOptions: attributes.customOptions,
    ...optionFields(type, attributes),
  }));
  const inputs = Object.keys(graph.inputs).map(indexOf);
  return { tensors, operators, inputs, outputs: graph.outputs.map(indexOf), indexOf };
}

/** Moves the data behind the flatbuffer, as converters do for large models. */
function encodeWithTrailingBuffers(model) {
  const encodeFrom = (start) => {
    let end = start;
    const buffers = model.buffers.map(({ data }) =>
      data ? { offset: (end += data.length) - data.length, size: data.length } : {},
    );
    return encodeFlatbuffer(MODEL, { ...model, buffers }, 'TFL3');
  };
  const head = encodeFrom(encodeFrom(1).length);
  return new Uint8Array(Buffer.concat([head, ...model.buffers.flatMap(({ data }) => data ?? [])]));
}

/**
 * Serialises a flat graph (see graph.js).
 *
 * - `annotations` gives the shapes of computed tensors.
 * - `subgraphs` are further graphs, which count from 1.
 * - `signatures` maps keys to `{ inputs, outputs, subgraph }`, where the first two map public names
 *   to tensor names.
 * - `oldCodes` writes only the one-byte operator code, as converters did before TensorFlow 2.4.
 * - `trailingBuffers` stores the constants after the flatbuffer.
 */
export function encodeTflite(graph, options = {}) {
  const { annotations, subgraphs = [], signatures = {}, oldCodes, trailingBuffers } = options;
  const graphs = [graph, ...subgraphs];
  const types = [...new Set(graphs.flatMap(({ nodes }) => nodes.map(({ type }) => type)))];
  const buffers = [{}];
  const described = graphs.map((each) =>
    describeSubgraph(each, each === graph ? annotations : {}, types, buffers),
  );

  const describeSignature = ([key, { inputs, outputs, subgraph = 0 }]) => {
    const tensorMaps = (record) =>
      Object.entries(record).map(([name, tensor]) => ({
        name,
        tensorIndex: described[subgraph].indexOf(tensor),
      }));
    return { key, subgraph, inputs: tensorMaps(inputs), outputs: tensorMaps(outputs) };
  };
  const model = {
    version: 3,
    operatorCodes: types.map((type) => operatorCode(type, oldCodes)),
    subgraphs: described,
    buffers,
    signatures: Object.entries(signatures).map(describeSignature),
  };
  return trailingBuffers
    ? encodeWithTrailingBuffers(model)
    : encodeFlatbuffer(MODEL, model, 'TFL3');
}
