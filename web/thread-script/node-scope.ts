// Gives a Node worker of the pool the few globals of a web worker that the glue uses.

import { nodeModule, THREAD_NAME } from '../host.ts';

const node = nodeModule('node:worker_threads');
const port = node?.workerData === THREAD_NAME ? node.parentPort : null;

if (port) {
  const scope = {
    self: globalThis,
    name: THREAD_NAME,
    location: new URL(import.meta.url),
    WorkerGlobalScope: Object,
    postMessage: port.postMessage.bind(port),
    onmessage: null,
  };
  // Deno has some of these already, and they cannot be assigned to.
  Object.defineProperties(globalThis, Object.getOwnPropertyDescriptors(scope));
  port.on('message', (data: unknown) => {
    self.onmessage?.({ data } as MessageEvent);
  });
}
