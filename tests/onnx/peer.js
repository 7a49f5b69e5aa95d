// Compares one node of any domain with a peer, under fixed shapes and with an open batch.

import { create, toBinary } from '@bufbuild/protobuf';
import { AttributeProtoSchema, ModelProtoSchema } from 'onnx-buf';

import { mapValues } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { runLanewise } from '../support/lanewise.js';
import { decodeOnnx, encodeOnnx } from '../support/onnx-model.js';
import { rawAttribute } from '../support/onnx-nested.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { describeCase, singleNode } from '../support/operator-cases.js';

export const real = (f) => rawAttribute('FLOAT', { f });
export const reals = (floats) => rawAttribute('FLOATS', { floats });
export const texts = (list) =>
  rawAttribute('STRINGS', { strings: list.map((text) => Buffer.from(text)) });

/** A model of one node whose first `fed` operands are inputs, and the feeds for it. */
export function nodeModel(type, operands, attributes = {}, options = {}) {
  const { opset = 21, domainOpset = 1, outputs = 1, fed = 1, declare = (feed) => feed } = options;
  const entries = Object.entries(attributes);
  const plain = Object.fromEntries(entries.filter(([, value]) => !value?.raw));
  const { graph, feeds } = singleNode(
    { type, operands, attributes: plain, outputs },
    (at) => at < fed,
  );
  graph.inputs = mapValues(feeds, declare);
  const model = decodeOnnx(encodeOnnx(graph, { opset }));
  for (const [name, value] of entries.filter(([, given]) => given?.raw)) {
    model.graph.node[0].attribute.push(create(AttributeProtoSchema, { name, ...value.raw }));
  }
  for (const entry of model.opsetImport) if (entry.domain) entry.version = BigInt(domainOpset);
  return { bytes: toBinary(ModelProtoSchema, model), feeds };
}

const withOpenBatch = ({ dtype, shape }) => ({
  dtype,
  shape: shape.map((length, axis) => (axis === 0 && shape.length > 1 ? null : length)),
});

/** The options are those of `nodeModel`, and the `reference` to ask. */
export function testAgainstPeer(type, operands, attributes = {}, options = {}) {
  const { reference = runOnnxRuntime } = options;
  const shown = mapValues(attributes, (value) => (value?.raw ? (value.raw.f ?? '…') : value));
  test(describeCase(type, operands, shown), async () => {
    const { bytes, feeds } = nodeModel(type, operands, attributes, options);
    const open = nodeModel(type, operands, attributes, { ...options, declare: withOpenBatch });
    const expected = await reference(bytes, feeds);
    expectClose(await runLanewise(bytes, feeds, { optimize: false }), expected, SUMMED);
    expectClose(await runLanewise(bytes, feeds), expected, SUMMED);
    expectClose(await runLanewise(open.bytes, feeds), expected, SUMMED);
  });
}
