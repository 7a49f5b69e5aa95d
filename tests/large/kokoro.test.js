// Kokoro's vocoder is sensitive to rounding in two places. It takes the sine of angles near 10,000,
// and then the phase of a spectrum whose silent bins hold only rounding error. So its waveform
// changes with the last bit of a sum, even between ONNX Runtime's own levels of optimisation.
// Here each stretch between those places starts from ONNX Runtime's value, and must match.
import { readFile } from 'node:fs/promises';

import { create, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema, ValueInfoProtoSchema } from 'onnx-buf';

import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { expectClose, WHOLE_MODEL } from '../support/close.js';
import { runLanewise } from '../support/lanewise.js';
import { decodeOnnx, onnxType } from '../support/onnx-model.js';
import { runOnnxRuntime } from '../support/onnx-references.js';

const SENSITIVE = [
  '/decoder/decoder/generator/m_source/l_sin_gen/Transpose_3_output_0',
  '/decoder/decoder/generator/STFT_output_0',
];

function declare(name, shape) {
  const dim = shape?.map(() => ({}));
  const value = { elemType: onnxType('float32'), shape: dim && { dim } };
  return create(ValueInfoProtoSchema, { name, type: { value: { case: 'tensorType', value } } });
}

test("each stretch of Kokoro gives ONNX Runtime's outputs", async () => {
  const model = decodeOnnx(await readFile(await ensureModel('kokoro')));
  const { graph } = model;
  const feeds = CATALOGUE.kokoro.feeds();
  graph.output.push(...SENSITIVE.map((name) => declare(name)));
  const expected = await runOnnxRuntime(toBinary(ModelProtoSchema, model), feeds);

  for (const name of SENSITIVE) {
    const given = `given${name}`;
    for (const node of graph.node) node.input = node.input.map((it) => (it === name ? given : it));
    graph.input.push(declare(given, expected[name].shape));
    feeds[given] = expected[name];
  }
  expectClose(await runLanewise(toBinary(ModelProtoSchema, model), feeds), expected, WHOLE_MODEL);
});
