// Each program must also end by itself: a worker that kept Node alive would time the test out.

import { op } from '../support/graph.js';
import { BOTH_NODES, runInNode } from '../support/node.js';
import { onnxModel } from '../support/onnx-model.js';
import { COUNTING } from './support.js';

const NEGATION = onnxModel({ x: { dtype: 'float32', shape: ['rows'] } }, { y: op('Neg', ['x']) });
const PRELUDE = `
  import { once } from 'node:events';
  import { createBatcher, loadModel, runtimeInfo, tensor } from 'lanewise';
  const workers = [];
  process.on('worker', (worker) => workers.push(worker));
  const load = () => loadModel(Uint8Array.of(${COUNTING}), { worker: true });
  const count = async (model, n) => (await model.run({ n: tensor(n) })).y.toArray();
  const codeOf = (task) => task.then(() => 'no failure', (error) => error.code);`;

describe.each(BOTH_NODES)('in %s', (_, node) => {
  async function evaluate(body) {
    const program = `${PRELUDE} console.log(JSON.stringify(await (async () => { ${body} })()));`;
    return JSON.parse(await runInNode(program, { node, flags: ['--expose-gc'] }));
  }

  test('a busy worker keeps Node alive, an idle one does not, and the caller needs no core', async () => {
    const outcome = await evaluate(`
      globalThis.model = await load();
      return [await count(model, 100000n), await codeOf((async () => runtimeInfo())())];`);
    expect(outcome).toEqual([100000, 'NOT_INITIALIZED']);
  });

  test('a batcher merges in the worker, with no core on the calling thread', async () => {
    const outcome = await evaluate(`
      const batcher = createBatcher(await loadModel(Uint8Array.of(${NEGATION}), { worker: true }));
      const results = await Promise.all([1, 2].map((x) => batcher.run({ x: tensor([x]) })));
      return [results.map(({ y }) => y.toArray()), batcher.stats.batches];`);
    expect(outcome).toEqual([[[-1], [-2]], 1]);
  });

  test('with no core, a batcher refuses a tensor whose data has been transferred', async () => {
    const outcome = await evaluate(`
      const x = tensor([1]);
      structuredClone(x.data, { transfer: [x.data.buffer] });
      const batcher = createBatcher(await loadModel(Uint8Array.of(${NEGATION}), { worker: true }));
      return codeOf(batcher.run({ x }));`);
    expect(outcome).toBe('INVALID_ARGUMENT');
  });

  test('models share one worker, which ends with the last of them', async () => {
    const outcome = await evaluate(`
      const [first, second] = await Promise.all([load(), load()]);
      await first.dispose();
      const seen = [await count(second, 2n), workers.length];
      await Promise.all([second.dispose(), once(workers[0], 'exit')]);
      return [...seen, await count(await load(), 3n), workers.length];`);
    expect(outcome).toEqual([2, 1, 3, 2]);
  });

  test('a model that is dropped ends its worker too', async () => {
    const outcome = await evaluate(`
      await load().then(() => undefined);
      const collecting = setInterval(gc, 10);
      await once(workers[0], 'exit');
      clearInterval(collecting);
      return workers.length;`);
    expect(outcome).toBe(1);
  });

  test('when the worker dies, its calls reject and the next load works', async () => {
    const outcome = await evaluate(`
      const model = await load();
      const pending = [count(model, 2n ** 62n), model.reset(), load()].map(codeOf);
      await workers[0].terminate();
      const codes = await Promise.all([...pending, codeOf(count(model, 1n))]);
      const next = await load();
      await model.dispose();
      return [codes, await count(next, 4n)];`);
    expect(outcome).toEqual([Array(4).fill('WORKER_FAILED'), 4]);
  });
});

test('on an engine without Symbol.asyncDispose, the method is where compiled code looks', async () => {
  const program = `
    const { for: shared, iterator } = Symbol;
    globalThis.Symbol = Object.assign((name) => shared(name), { for: shared, iterator });
    const { Model } = await import('lanewise');
    console.log(['undefined', Symbol.for('Symbol.asyncDispose')].map((key) => key in Model.prototype));`;
  expect(await runInNode(program)).toMatch('false, true');
});
