// Tries files through the public API: `node fuzz/in-wasm.js damaged COUNT`, or `corpus FOLDER...`.
// That happens in a worker, so that this thread outlives a trap or a hang.

import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

import { init } from 'lanewise';

import { tryModel } from '../tests/support/damage.js';
import * as lists from './cases.js';

const SLOW_LOAD_MILLISECONDS = 1000;
const HANG_CPU_SECONDS = 30;

async function work({ list: [kind, ...args], first }) {
  await init({ sharedMemory: false });
  const { count, caseAt } = await lists[kind](...args);
  for (let index = first; index < count; index++) {
    const { label, bytes, ...options } = caseAt(index);
    parentPort.postMessage({ index, label });
    parentPort.postMessage(await tryModel(bytes, options));
  }
  await lists.checkGoodModel();
}

async function supervise(list) {
  const outcomes = {};
  const report = (finding) => {
    console.log(`${current.label}: ${finding}`);
    process.exitCode = 1;
  };
  let slowest = 0;
  let current = { index: -1 };
  for (let isDone = false; !isDone;) {
    const first = current.index + 1;
    const worker = new Worker(import.meta.filename, { workerData: { list, first } });
    let cpuAtStart = process.cpuUsage();
    worker.on('message', ({ outcome, loadMilliseconds, ...started }) => {
      cpuAtStart = process.cpuUsage();
      if (!outcome) return void (current = started);
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      slowest = Math.max(slowest, loadMilliseconds);
      if (loadMilliseconds > SLOW_LOAD_MILLISECONDS) {
        report(`the load took ${loadMilliseconds.toFixed()} ms`);
      }
    });
    const watchdog = setInterval(() => {
      if (process.cpuUsage(cpuAtStart).user / 1e6 < HANG_CPU_SECONDS) return;
      worker.emit('error', new Error('it hangs'));
    }, 1000);
    try {
      await once(worker, 'exit');
      isDone = true;
    } catch (error) {
      // No file is to blame, so starting again would not help.
      if (current.index < first) throw error;
      report(error.stack);
    } finally {
      clearInterval(watchdog);
      await worker.terminate();
    }
  }
  for (const [outcome, count] of Object.entries(outcomes).sort()) console.log(count, outcome);
  console.log(`${current.index + 1} files. The slowest load took ${slowest.toFixed()} ms.`);
  if (!process.exitCode) console.log('No findings, and a good model ran afterwards.');
}

await (isMainThread ? supervise(process.argv.slice(2)) : work(workerData));
