import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { bytesOf, fromBytes, mapValues } from './arrays.js';

const pathTo = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export const PYTHON = pathTo('../../.toolchain/python/bin/python');

const toBase64 = (bytes) => Buffer.from(bytes).toString('base64');
const encode = ({ dtype, shape, data }) => ({
  dtype,
  shape,
  data: dtype === 'string' ? data : toBase64(bytesOf({ data })),
});
const decode = ({ dtype, shape, data }) =>
  dtype === 'string'
    ? { dtype, shape, data }
    : fromBytes(dtype, shape, Buffer.from(data, 'base64'));

// Importing NumPy and a runtime costs more than a hundred small models, so a test file keeps one
// child for all its cases.
let server;

function startServer() {
  const child = spawn(PYTHON, [pathTo('reference_server.py')]);
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const started = { child, replies, log: '', closed: once(child, 'close') };
  child.stderr.on('data', (text) => (started.log += text));
  return started;
}

afterAll(async () => {
  server?.child.stdin.end();
  await server?.closed;
});

/** Runs a model on one of the engines in reference_server.py. */
export async function runInPython(engine, model, feeds) {
  const [outputs] = await runStepsInPython(engine, model, [{ feeds }]);
  return outputs;
}

/** Loads a model once, and gives its outputs for each `{ feeds, signature }` in turn. */
export async function runStepsInPython(engine, model, steps) {
  server ??= startServer();
  const { child, replies } = server;
  const encoded = steps.map((step) => ({ ...step, feeds: mapValues(step.feeds, encode) }));
  const request = { engine, model: toBase64(model), steps: encoded };
  child.stdin.write(`${JSON.stringify(request)}\n`);

  const { value: line, done } = await replies.next();
  if (done) {
    const { log } = server;
    server = undefined;
    throw new Error(`${engine} exited:\n${log}`);
  }
  const { runs, error } = JSON.parse(line);
  if (error) throw new Error(`${engine} failed:\n${error}`);
  return runs.map((outputs) => mapValues(outputs, decode));
}
