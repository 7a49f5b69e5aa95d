import { nameOf } from './files.ts';
import type { Graph } from './graphs.ts';

/** The milliseconds of the load and of the first run, and the size of the wasm memory. */
export type Costs = Record<'load' | 'run' | 'megabytes', number>;

let instanceCount = 0;

/** Loads and runs once, in a new instance, because wasm memory never shrinks. */
export async function loadAndRun(graph: Graph, file: Uint8Array, row: Float32Array) {
  const url = `${import.meta.resolve('lanewise')}?${instanceCount++}`;
  const { init, loadModel, runtimeInfo, tensor } = (await import(url)) as typeof import('lanewise');
  await init({ sharedMemory: false });
  const x = tensor(row, { shape: [1, graph.width] });
  const feeds = Object.fromEntries(graph.inputs.map((input) => [nameOf(input), x]));

  const start = performance.now();
  const model = await loadModel(file);
  const loaded = performance.now();
  const [result] = Object.values(await model.run(feeds));
  const costs: Costs = {
    load: loaded - start,
    run: performance.now() - loaded,
    megabytes: runtimeInfo().heapBytes / 1e6,
  };
  await model.dispose();
  return { costs, result: result?.data as Float32Array };
}
