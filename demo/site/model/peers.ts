// The runtimes to race. Each is downloaded only when its race starts.
import { type DataTypes, type DType, type Model, tensor } from 'lanewise';

import { mapValues } from '../../../scripts/models/arrays.ts';

export type Arrays = Record<
  string,
  { dtype: DType; shape: readonly number[]; data: DataTypes[DType] }
>;

/** Goes from plain arrays to plain arrays, so that every runtime pays for its own copies. */
export interface Runner {
  run: (feeds: Arrays) => Promise<Arrays>;
  release: () => unknown;
}

export interface ModelFiles {
  model: Blob;
  externalData: Record<string, Blob>;
}

export async function runOnLanewise(
  model: Model,
  feeds: Arrays,
  signal?: AbortSignal,
): Promise<Arrays> {
  const tensors = mapValues(feeds, ({ data, ...options }) => tensor(data, options));
  const results = await model.run(tensors, { signal });
  for (const used of Object.values(tensors)) used.dispose();
  return mapValues(results, ({ dtype, shape, data }) => ({ dtype, shape, data }));
}

async function openOnnxRuntime({ model, externalData }: ModelFiles): Promise<Runner> {
  const { env, InferenceSession, Tensor } = await import('onnxruntime-web/wasm');
  env.wasm.numThreads = 1;
  const session = await InferenceSession.create(await model.arrayBuffer(), {
    enableCpuMemArena: true,
    enableMemPattern: true,
    externalData: Object.entries(externalData).map(([path, data]) => ({ path, data })),
  });
  return {
    async run(feeds) {
      const results = await session.run(
        mapValues(
          feeds,
          ({ dtype, data, shape }) => new Tensor(dtype as 'float32', data as Float32Array, shape),
        ),
      );
      return mapValues(results, ({ type, dims, data }) => ({
        dtype: type,
        shape: dims,
        data,
      })) as Arrays;
    },
    release: () => session.release(),
  };
}

async function openLiteRt({ model }: ModelFiles): Promise<Runner> {
  const { getGlobalLiteRtPromise, loadAndCompile, loadLiteRt, Tensor } =
    await import('@litertjs/core');
  await (getGlobalLiteRtPromise() ?? loadLiteRt(new URL('litert/', location.href).href));
  const bytes = new Uint8Array(await model.arrayBuffer());
  const compiled = await loadAndCompile(bytes, { accelerator: 'wasm' });
  return {
    async run(feeds) {
      const tensors = mapValues(
        feeds,
        ({ data, shape }) => new Tensor(data as DataTypes['float32'], [...shape]),
      );
      const results = await compiled.run(tensors).finally(() => {
        for (const used of Object.values(tensors)) used.delete();
      });
      return mapValues(results, (result) => {
        const { dtype, layout } = result.type;
        const data = result.toTypedArray();
        result.delete();
        return { dtype, shape: [...layout.dimensions], data };
      }) as Arrays;
    },
    release: () => {
      compiled.delete();
    },
  };
}

export const PEERS = {
  onnx: { name: 'onnxruntime-web', open: openOnnxRuntime },
  tflite: { name: 'LiteRT.js', open: openLiteRt },
};

export type Peer = (typeof PEERS)[keyof typeof PEERS];
