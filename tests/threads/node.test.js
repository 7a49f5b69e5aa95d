// Each program here must also end by itself: a thread that kept Node alive would time the test out.

import { availableParallelism } from 'node:os';

import { BOTH_NODES, runInNode } from '../support/node.js';

const JOB = JSON.stringify(new URL('job.js', import.meta.url).href);
const DONE = { isRight: true, text: '7' };

describe.each(BOTH_NODES)('in %s', (_, node) => {
  async function evaluate(expression) {
    const program = `import { runJob } from ${JOB}; console.log(JSON.stringify(await ${expression}))`;
    return JSON.parse(await runInNode(program, { node }));
  }

  test.each([
    [{}, Math.min(availableParallelism(), 4), true],
    [{ threads: 3, simd: 'fixed' }, 3, true],
    [{ threads: 3, sharedMemory: false }, 1, false],
  ])('%j gives %i threads', async (options, threads, sharedMemory) => {
    const result = await evaluate(`runJob(${JSON.stringify(options)})`);
    expect(result).toMatchObject({ ...DONE, threads, sharedMemory });
  });

  test('a pool that started with one thread can grow', async () => {
    const result = await evaluate('runJob({ threads: 1 }).then(() => runJob({ threads: 2 }))');
    expect(result).toMatchObject({ ...DONE, threads: 2 });
  });

  test('threads work inside a worker', async () => {
    const inner = `import(${JOB}).then(({ runJob }) => runJob({ threads: 2 }))
      .then((result) => require('node:worker_threads').parentPort.postMessage(result))`;
    const result = await evaluate(`import('node:worker_threads').then(({ Worker }) =>
      new Promise((resolve) =>
        new Worker(${JSON.stringify(inner)}, { eval: true, execArgv: [] }).on('message', resolve)))`);
    expect(result).toMatchObject({ ...DONE, threads: 2 });
  });

  test('idle threads sleep', async () => {
    // Two spinning helpers would use two seconds of processor time in this one.
    const microseconds = await evaluate(`runJob({ threads: 3 }).then(async () => {
      const { setTimeout } = await import('node:timers/promises');
      await setTimeout(1000);
      const before = process.cpuUsage();
      await setTimeout(1000);
      return process.cpuUsage(before).user;
    })`);
    expect(microseconds).toBeLessThan(200_000);
  });
});
