// Failures that need a process of their own: one with little memory, or one without the core.

import { f32, i64 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { runInNode } from '../support/node.js';
import { onnxModel } from '../support/onnx-model.js';

/** What `body` prints. `report` prints an error. */
function inNewProcess(body, ...flags) {
  const prelude = `
    import * as lanewise from 'lanewise';
    const report = ({ code, message }) => console.log(code, message);`;
  return runInNode(prelude + body, { flags });
}

test('a run that does not fit in memory fails, and the model runs again', async () => {
  const bytes = onnxModel({ shape: i64([1]) }, { y: op('Expand', [f32([2]), 'shape']) });
  const printed = await inNewProcess(
    `await lanewise.init({ simd: '${SIMD}' });
     const model = await lanewise.loadModel(Uint8Array.of(${bytes.join()}));
     const run = (length) => model.run({ shape: lanewise.tensor([length], { dtype: 'int64' }) });
     await run(2 ** 25).catch(report);
     console.log((await run(2)).y.data.join());`,
    // 64 MiB, and the first result takes 128.
    '--wasm-max-mem-pages=1024',
  );
  expect(printed).toMatch(/^OUT_OF_MEMORY .*\n2,2\n$/);
});

test('a call before init says what to do', async () => {
  const printed = await inNewProcess(
    'await Promise.resolve().then(lanewise.runtimeInfo).catch(report);',
  );
  expect(printed).toMatch(/^NOT_INITIALIZED .*init\(\)/);
});
