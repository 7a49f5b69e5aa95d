// Each runtime driven as its user would drive it, on one thread: tensors are made from typed
// arrays, results are read back into typed arrays, and both are freed.
import * as litert from '@litertjs/core';
import { type Model, tensor, type Tensor } from 'lanewise';
import * as ort from 'onnxruntime-web/wasm';

import { type Arrays, mapValues, type PlainTensor } from '../../scripts/models/arrays.ts';
import type { Peer } from '../../scripts/models/catalogue.ts';

export type Runner = (feeds: Arrays) => Promise<Arrays>;

export function toTensors(feeds: Arrays): Record<string, Tensor> {
  return mapValues(feeds, ({ data, shape }) => tensor(data, { shape }));
}

export function lanewiseRunner(model: Pick<Model, 'run'>): Runner {
  return async (feeds) => {
    const inputs = toTensors(feeds);
    const outputs = await model.run(inputs);
    const arrays = mapValues(outputs, ({ dtype, shape, data }) => ({ dtype, shape, data }));
    for (const used of [...Object.values(inputs), ...Object.values(outputs)]) used.dispose();
    return arrays as Arrays;
  };
}

async function onnxRuntimeRunner(bytes: Uint8Array): Promise<Runner> {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(bytes, {
    graphOptimizationLevel: 'all',
    enableCpuMemArena: true,
    enableMemPattern: true,
  });
  return async (feeds) => {
    const inputs = mapValues(feeds, ({ dtype, data, shape }) => new ort.Tensor(dtype, data, shape));
    const outputs = await session.run(inputs);
    return mapValues(
      outputs,
      ({ type, dims, data }) => ({ dtype: type, shape: dims, data }) as PlainTensor,
    );
  };
}

async function liteRtRunner(bytes: Uint8Array): Promise<Runner> {
  await litert.loadLiteRt('/node_modules/@litertjs/core/wasm/', { threads: false });
  const model = await litert.loadAndCompile(bytes, { accelerator: 'wasm' });
  return async (feeds) => {
    const inputs = mapValues(
      feeds,
      ({ data, shape }) => new litert.Tensor(data as Float32Array<ArrayBuffer>, [...shape]),
    );
    const outputs = await model.run(inputs);
    const arrays = mapValues(outputs, (output) => ({
      dtype: output.type.dtype,
      shape: [...output.type.layout.dimensions],
      data: output.toTypedArray(),
    }));
    for (const used of [...Object.values(inputs), ...Object.values(outputs)]) used.delete();
    return arrays as Arrays;
  };
}

export const PEER_RUNNERS: Record<Peer, (bytes: Uint8Array) => Promise<Runner>> = {
  'onnxruntime-web': onnxRuntimeRunner,
  LiteRT: liteRtRunner,
};
