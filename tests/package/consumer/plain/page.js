import { ask } from '../messages.js';
import { run } from './job.js';

window.runIn = {
  page: run,
  worker: (job) => ask(new Worker('worker.js', { type: 'module' }), job),
  async serviceWorker(job) {
    await navigator.serviceWorker.register('worker.js', { type: 'module' });
    return ask((await navigator.serviceWorker.ready).active, job);
  },
};
