/** In a worker of any kind: answers the jobs that `ask` sends. */
export function serve(run) {
  self.onmessage = ({ data, ports: [port] }) =>
    run(data).then(
      (result) => port.postMessage({ result }),
      (error) => port.postMessage({ error: String(error) }),
    );
}

export function ask(worker, job) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(job, [port2]);
  return new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error('the worker failed'));
    port1.onmessage = ({ data }) => (data.error ? reject(Error(data.error)) : resolve(data.result));
  });
}
