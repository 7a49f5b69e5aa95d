// Writes a graph in each format, with only the fields that a reader needs.

import { create, toBinary } from '@bufbuild/protobuf';
import { Builder } from 'flatbuffers';
import { AttributeProto_AttributeType, ModelProtoSchema, TensorProto_DataType } from 'onnx-buf';

import type { Floats, Graph } from './graphs.ts';

export const nameOf = (value: number) => `v${value}`;

const bytesOf = (data: Floats) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

const integer = (name: string, i: bigint) => [{ name, i, type: AttributeProto_AttributeType.INT }];

const IN_ONNX = {
  add: { opType: 'Add' },
  tanh: { opType: 'Tanh' },
  concat: { opType: 'Concat', attribute: integer('axis', 0n) },
  dense: { opType: 'Gemm', attribute: integer('transB', 1n) },
};

function writeOnnx({ inputs, constants, nodes, outputs, width }: Graph): Uint8Array {
  const { FLOAT } = TensorProto_DataType;
  const dim = [{}, { value: { case: 'dimValue', value: BigInt(width) } as const }];
  const type = {
    value: { case: 'tensorType', value: { elemType: FLOAT, shape: { dim } } } as const,
  };
  const graph = {
    input: inputs.map((value) => ({ name: nameOf(value), type })),
    output: outputs.map((value) => ({ name: nameOf(value) })),
    initializer: Array.from(constants, ([value, data]) => ({
      name: nameOf(value),
      dataType: FLOAT,
      dims: [data.length / width, width].map(BigInt),
      rawData: bytesOf(data),
    })),
    node: nodes.map(({ operator, operands, result }) => ({
      ...IN_ONNX[operator],
      input: operands.map(nameOf),
      output: [nameOf(result)],
    })),
  };
  const model = { irVersion: 10n, opsetImport: [{ version: 21n }], graph };
  return toBinary(ModelProtoSchema, create(ModelProtoSchema, model));
}

/** The builtin code, and the member of the union of options. */
const IN_TFLITE = { add: [0, 11], tanh: [28, 0], concat: [2, 10], dense: [9, 8] } as const;

function writeTflite({ inputs, constants, nodes, outputs, valueCount, width }: Graph): Uint8Array {
  const weightBytes = [...constants.values()].reduce((sum, data) => sum + data.byteLength, 0);
  // It cannot grow past a gigabyte, so it starts large enough.
  const builder = new Builder(weightBytes + 256 * valueCount + 1024);
  /** Takes the offsets of the children, and the integers, by the ids of their fields. */
  const table = (children: Record<number, number>, integers: Record<number, number> = {}) => {
    builder.startObject(8);
    for (const [id, child] of Object.entries(children)) builder.addFieldOffset(+id, child, 0);
    // A byte field reads the low end of these.
    for (const [id, value] of Object.entries(integers)) builder.addFieldInt32(+id, value, 0);
    return builder.endObject();
  };
  const vector = (add: 'addInt32' | 'addOffset') => (items: readonly number[]) => {
    builder.startVector(4, items.length, 4);
    for (const item of [...items].reverse()) builder[add](item);
    return builder.endVector();
  };
  const [integers, tables] = [vector('addInt32'), vector('addOffset')];

  const weights: Floats[] = [];
  const tensors = Array.from({ length: valueCount }, (_, value) => {
    const data = constants.get(value);
    const name = builder.createString(nameOf(value));
    if (!data) return table({ 0: integers([1, width]), 3: name, 7: integers([-1, width]) });
    return table({ 0: integers([data.length / width, width]), 3: name }, { 2: weights.push(data) });
  });
  const operators = nodes.map(({ operator, operands, result }) =>
    table(
      { 1: integers(operands), 2: integers([result]), 4: table({}) },
      { 0: Object.keys(IN_TFLITE).indexOf(operator), 3: IN_TFLITE[operator][1] },
    ),
  );
  const subgraph = table({
    0: tables(tensors),
    1: integers(inputs),
    2: integers(outputs),
    3: tables(operators),
  });
  // The builder works backwards, so these come before the subgraph, where converters put them.
  const buffers = weights.map((data) => {
    builder.prep(16, data.byteLength);
    return table({ 0: builder.createByteVector(bytesOf(data)) });
  });
  buffers.unshift(table({}));
  const codes = Object.values(IN_TFLITE).map(([code]) => table({}, { 0: code, 3: code }));
  const model = table({ 1: tables(codes), 2: tables([subgraph]), 4: tables(buffers) }, { 0: 3 });
  builder.finish(model, 'TFL3');
  return builder.asUint8Array();
}

export const WRITERS = { onnx: writeOnnx, tflite: writeTflite };

export type Format = keyof typeof WRITERS;
