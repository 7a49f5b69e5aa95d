// The browser side of the eager suite: races one operator against TensorFlow.js's wasm backend.
import { setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import * as lanewise from 'lanewise';

import { race } from '../harness/race.ts';
import type { Duel } from '../harness/speedup.ts';
import type { Case, Operation } from './cases.ts';

/** Small calls run in bursts, so that reading the clock does not count. */
const ELEMENTS_PER_BURST = 2 ** 12;

export interface Request {
  row: Case;
  simd?: lanewise.Simd;
}

/** The two libraries agree on these names and on the order of their arguments. */
interface Library<T> {
  add: (a: T, b: T) => T;
  mul: (a: T, b: T) => T;
  matmul: (a: T, b: T) => T;
  exp: (x: T) => T;
  softmax: (x: T) => T;
  sum: (x: T, axis: number) => T;
  max: (x: T, axis: number) => T;
  transpose: (x: T, permutation: number[]) => T;
  split: (x: T, parts: number, axis: number) => T[];
  concat: (list: T[], axis: number) => T;
}

function bind<T>(library: Library<T>, operation: Operation, inputs: T[]): () => T[] {
  const [a, b] = inputs as [T, T];
  switch (operation.kind) {
    case 'add':
    case 'mul':
    case 'matmul': {
      const combine = library[operation.kind];
      return () => [combine(a, b)];
    }
    case 'exp':
    case 'softmax': {
      const apply = library[operation.kind];
      return () => [apply(a)];
    }
    case 'sum':
    case 'max': {
      const reduce = library[operation.kind];
      return () => [reduce(a, operation.axis)];
    }
    case 'transpose':
      return () => [library.transpose(a, operation.permutation)];
    case 'split':
      return () => library.split(a, operation.parts, operation.axis);
    case 'concat':
      return () => [library.concat(inputs, operation.axis)];
  }
}

async function startPeer(): Promise<void> {
  tf.enableProdMode();
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  setWasmPaths('/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  if (!(await tf.setBackend('wasm'))) throw new Error("the peer's wasm backend did not start");
}

/** The milliseconds of one call and of freeing its results. The inputs are already in each heap. */
export default async function measure({ row, simd }: Request): Promise<Duel> {
  await Promise.all([lanewise.init({ simd, sharedMemory: false }), startPeer()]);
  const arrays = row.shapes.map((shape, seed) => {
    const length = shape.reduce((size, next) => size * next);
    return { shape, data: Float32Array.from({ length }, (_, index) => Math.sin(index + seed)) };
  });
  const ours = bind<lanewise.Tensor>(
    lanewise,
    row,
    arrays.map(({ data, shape }) => lanewise.tensor(data, { shape })),
  );
  const peer = bind<tf.Tensor>(
    { ...tf, matmul: tf.matMul },
    row,
    arrays.map(({ data, shape }) => tf.tensor(data, shape)),
  );

  const expected = peer().map((result) =>
    lanewise.tensor(result.dataSync(), { shape: result.shape }),
  );
  const agrees = (result: lanewise.Tensor, index: number) =>
    expected[index] && lanewise.allClose(result, expected[index], { rtol: 1e-3, atol: 1e-3 });
  if (!ours().every(agrees)) throw new Error("the results differ from the peer's");

  const calls = Math.ceil(ELEMENTS_PER_BURST / (arrays[0]?.data.length ?? 1));
  const burstOf = (call: () => { dispose: () => void }[]) => () => {
    for (let left = calls; left > 0; left--) for (const result of call()) result.dispose();
  };
  const bursts = await race({ ours: burstOf(ours), peer: burstOf(peer) });
  return { milliseconds: bursts.ours / calls, peerMilliseconds: bursts.peer / calls };
}
