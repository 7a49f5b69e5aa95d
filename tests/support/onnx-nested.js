// ONNX models with subgraphs, functions, sequences and optionals, on top of the flat encoder.

import { create, toBinary } from '@bufbuild/protobuf';
import { AttributeProto_AttributeType as AttributeType, ModelProtoSchema } from 'onnx-buf';

import { buildGraph, op } from './graph.js';
import { decodeOnnx, encodeOnnx } from './onnx-model.js';

/** An attribute given as the fields of its message. */
export const rawAttribute = (type, fields) => ({ raw: { type: AttributeType[type], ...fields } });

/** Inside a function, stands for an attribute of the call. */
export const reference = (type, refAttrName) => rawAttribute(type, { refAttrName });

const CONTAINERS = { sequence: 'sequenceType', optional: 'optionalType' };
let graphCount = 0;

/** As `buildGraph`, where a declaration may also be marked `sequence` and `optional`. */
function graphProto(inputs, outputs, annotations = {}) {
  const graph = buildGraph(inputs, outputs);
  const raw = graph.nodes.map((node) => {
    const entries = Object.entries(node.attributes);
    node.attributes = Object.fromEntries(entries.filter(([, value]) => !value?.raw));
    return entries.flatMap(([name, value]) => (value?.raw ? { name, ...value.raw } : []));
  });
  const proto = decodeOnnx(encodeOnnx(graph, { annotations })).graph;

  // A subgraph may not reuse a name of the graphs around it.
  const prefix = `g${graphCount++}_`;
  const unique = (name) => name.replace(/^value\d+$/, `${prefix}$&`);
  for (const named of [...proto.initializer, ...proto.output]) named.name = unique(named.name);
  for (const [index, node] of proto.node.entries()) {
    const attribute = [...node.attribute, ...raw[index]];
    const [input, output] = [node.input.map(unique), node.output.map(unique)];
    proto.node[index] = { ...node, $typeName: undefined, input, output, attribute };
  }
  const declare = ({ name, type }) => {
    const declared = inputs[name] ?? annotations[name] ?? {};
    for (const [flag, kind] of Object.entries(CONTAINERS)) {
      if (declared[flag]) type = { value: { case: kind, value: { elemType: type } } };
    }
    return { name, type };
  };
  const [input, output] = [proto.input.map(declare), proto.output.map(declare)];
  return { ...proto, $typeName: undefined, input, output };
}

/** A graph attribute. Its expressions name outer values as they name inputs. */
export const subgraph = (inputs, outputs, annotations) =>
  rawAttribute('GRAPH', { g: graphProto(inputs, outputs, annotations) });

const opsetImport = (opset) => [
  { domain: '', version: BigInt(opset) },
  { domain: 'ai.onnx.ml', version: 1n },
  { domain: 'local', version: 1n },
];

/** A function that nodes call as `local.<name>`. `defaults` are float attributes. */
export function localFunction(name, input, outputs, { attribute, defaults = {}, opset = 21 } = {}) {
  return {
    name,
    domain: 'local',
    input,
    output: Object.keys(outputs),
    node: graphProto({}, outputs).node,
    attribute,
    attributeProto: Object.entries(defaults).map(([key, f]) => ({
      name: key,
      type: AttributeType.FLOAT,
      f,
    })),
    opsetImport: opsetImport(opset),
  };
}

/** `edit` may change the graph's message before it is written. */
export function nestedModel(inputs, outputs, { opset = 21, functions, annotations, edit } = {}) {
  const graph = graphProto(inputs, outputs, annotations);
  edit?.(graph);
  const model = { irVersion: 10n, opsetImport: opsetImport(opset), graph, functions };
  return toBinary(ModelProtoSchema, create(ModelProtoSchema, model));
}

/** An If whose branches are these two expressions. */
export const branch = (condition, yes, no) =>
  op('If', [condition], { then_branch: subgraph({}, { yes }), else_branch: subgraph({}, { no }) });
