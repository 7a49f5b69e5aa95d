import { run } from '../../scripts/process.ts';
import { EXAMPLE } from '../support/example.js';
import { runInNode } from '../support/node.js';

test('a trap on a helper thread fails its job, and the helper serves the next', async () => {
  expect(await run(process.execPath, ['build/wasm/trap.cjs'], { output: 'capture' })).toBe(
    'INTERNAL: a thread has trapped\nthe helper works again\n',
  );
});

// Only Linux lists the threads of a process, among them those that workers have started.
(process.platform === 'linux' ? test : test.skip)(
  'creating and disposing 100 worker models leaves no thread behind',
  async () => {
    const program = `
      import { once } from 'node:events';
      import { readdirSync } from 'node:fs';
      import { loadModel } from 'lanewise';

      const countThreads = () => readdirSync('/proc/self/task').length;
      let exit;
      process.on('worker', (worker) => (exit = once(worker, 'exit')));
      async function cycle(count) {
        const load = () => loadModel(Uint8Array.of(${EXAMPLE}), { worker: true });
        const models = await Promise.all(Array.from({ length: count }, load));
        const during = countThreads();
        await Promise.all(models.map((model) => model.dispose()));
        await exit;
        return during;
      }

      // An idle worker lets Node end, even while it is waited for.
      const alive = setInterval(() => {}, 1000);
      // Node starts threads of its own for the first.
      await cycle(1);
      const before = countThreads();
      let during;
      for (let round = 0; round < 10; round++) during = await cycle(10);
      console.log(JSON.stringify({ started: during > before, left: countThreads() - before }));
      clearInterval(alive);`;
    expect(JSON.parse(await runInNode(program))).toEqual({ started: true, left: 0 });
  },
);
