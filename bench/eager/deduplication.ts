// How loading scales with the count of constants, every one of which is deduplicated.
import { create, toBinary } from '@bufbuild/protobuf';
import { loadModel } from 'lanewise';
import { AttributeProto_AttributeType, ModelProtoSchema, TensorProto_DataType } from 'onnx-buf';

import { race } from '../harness/race.ts';

/** One Concat of an input and `count` constants of one shape, which are equal in pairs. */
function modelOf(count: number): Uint8Array {
  const dataType = TensorProto_DataType.FLOAT;
  const initializer = Array.from({ length: count }, (_, index) => ({
    name: `c${String(index)}`,
    dataType,
    dims: [4n],
    floatData: [0, 0, 0, index % (count / 2)],
  }));
  const port = (name: string) => ({
    name,
    type: { value: { case: 'tensorType' as const, value: { elemType: dataType } } },
  });
  const concat = {
    opType: 'Concat',
    input: ['x', ...initializer.map(({ name }) => name)],
    output: ['y'],
    attribute: [{ name: 'axis', type: AttributeProto_AttributeType.INT, i: 0n }],
  };
  const graph = { node: [concat], initializer, input: [port('x')], output: [port('y')] };
  return toBinary(
    ModelProtoSchema,
    create(ModelProtoSchema, { irVersion: 8n, opsetImport: [{ version: 17n }], graph }),
  );
}

/** The milliseconds to load a model of 10,000 constants, and one of 100,000. */
export function raceDeduplication(): Promise<{ few: number; many: number }> {
  const loader = (bytes: Uint8Array) => async () => (await loadModel(bytes)).dispose();
  return race({ few: loader(modelOf(10_000)), many: loader(modelOf(100_000)) });
}
