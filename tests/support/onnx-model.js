import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  TensorProto_DataType as DataType,
  TensorProtoSchema,
} from 'onnx-buf';

import { bytesOf, fromBytes, STORAGE } from './arrays.js';
import { buildGraph } from './graph.js';

const RENAMED = { float32: 'FLOAT', float64: 'DOUBLE' };

/** The TensorProto.DataType number of a dtype. */
export const onnxType = (dtype) => DataType[RENAMED[dtype] ?? dtype.toUpperCase()];

/** Undefined for a number that ONNX does not assign. */
const dtypeOf = (type) =>
  Object.keys(RENAMED).find((dtype) => onnxType(dtype) === type) ?? DataType[type]?.toLowerCase();

const TYPED_FIELDS = {
  float32: 'floatData',
  complex64: 'floatData',
  float64: 'doubleData',
  complex128: 'doubleData',
  int64: 'int64Data',
  uint32: 'uint64Data',
  uint64: 'uint64Data',
};
const typedField = (dtype) => TYPED_FIELDS[dtype] ?? 'int32Data';

// Whole numbers look the same in JavaScript whether ONNX wants an int or a float.
const FLOAT_ATTRIBUTES = new Set(
  `alpha beta cubic_coeff_a epsilon extrapolation_value max min momentum ratio scales value
   value_float value_floats`.split(/\s+/),
);

const utf8 = (text) => Buffer.from(text);

/** Stores raw bytes, unless `value.typedField` asks for the repeated field of its type. */
function tensorProto(value, name) {
  const { dtype, shape, data } = value;
  const header = { name, dataType: onnxType(dtype), dims: shape.map(BigInt) };
  if (dtype === 'string') return { ...header, stringData: data.map(utf8) };
  if (!value.typedField) return { ...header, rawData: bytesOf(value) };
  return {
    ...header,
    [typedField(dtype)]: Array.from(data, dtype === 'uint32' ? BigInt : undefined),
  };
}

function attributeProto([name, value]) {
  const isFloat = FLOAT_ATTRIBUTES.has(name);
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: utf8(value) };
  if (value.dtype) return { name, type: AttributeType.TENSOR, t: tensorProto(value) };
  if (Array.isArray(value)) {
    return isFloat
      ? { name, type: AttributeType.FLOATS, floats: value }
      : { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  }
  return isFloat
    ? { name, type: AttributeType.FLOAT, f: value }
    : { name, type: AttributeType.INT, i: BigInt(value) };
}

/** A type such as `com.example.Blur` names an operator of another domain. */
function nodeProto({ type, inputs, outputs, attributes }) {
  const path = type.split('.');
  return {
    name: `node_${outputs[0]}`,
    opType: path.pop(),
    domain: path.join('.'),
    input: inputs,
    output: outputs,
    attribute: Object.entries(attributes)
      .filter(([, value]) => value !== undefined)
      .map(attributeProto),
  };
}

function dimensionProto(length) {
  if (length === null) return {};
  return typeof length === 'string'
    ? { value: { case: 'dimParam', value: length } }
    : { value: { case: 'dimValue', value: BigInt(length) } };
}

function valueInfoProto([name, declared]) {
  if (!declared) return { name };
  const shape = declared.shape && { dim: declared.shape.map(dimensionProto) };
  const value = { elemType: onnxType(declared.dtype), shape };
  return { name, type: { value: { case: 'tensorType', value } } };
}

/** Serialises a flat graph. `annotations` declares the types of outputs and intermediate values. */
export function encodeOnnx(graph, { opset = 21, irVersion = 10, annotations = {} } = {}) {
  const { inputs = {}, constants = {}, nodes = [], outputs } = graph;
  const nodeProtos = nodes.map(nodeProto);
  const domains = new Set(['', ...nodeProtos.map(({ domain }) => domain)]);
  const model = create(ModelProtoSchema, {
    irVersion: BigInt(irVersion),
    opsetImport: [...domains].map((domain) => ({ domain, version: BigInt(domain ? 1 : opset) })),
    graph: {
      name: 'test',
      node: nodeProtos,
      initializer: Object.entries(constants).map(([name, value]) => tensorProto(value, name)),
      input: Object.entries(inputs).map(valueInfoProto),
      output: outputs.map((name) => valueInfoProto([name, annotations[name]])),
      valueInfo: Object.entries(annotations)
        .filter(([name]) => !outputs.includes(name))
        .map(valueInfoProto),
    },
  });
  return toBinary(ModelProtoSchema, model);
}

/** The bytes of a model written as expressions: see graph.js. */
export const onnxModel = (inputs, outputs, options) =>
  encodeOnnx(buildGraph(inputs, outputs), options);

export const decodeOnnx = (bytes) => fromBinary(ModelProtoSchema, bytes);

export function decodeTensor(bytes) {
  const proto = fromBinary(TensorProtoSchema, bytes);
  const dtype = dtypeOf(proto.dataType);
  const shape = proto.dims.map(Number);
  if (dtype === 'string') {
    return { dtype, shape, data: proto.stringData.map((text) => Buffer.from(text).toString()) };
  }
  if (proto.rawData.length > 0) return fromBytes(dtype, shape, proto.rawData);
  const storage = STORAGE[dtype] ?? Uint8Array;
  const data = storage.from(proto[typedField(dtype)], dtype === 'uint32' ? Number : undefined);
  return { dtype, shape, data };
}
