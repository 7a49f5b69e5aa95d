import { run } from '../job.js';
import { ask } from '../messages.js';

window.runIn = {
  page: run,
  worker: (job) =>
    ask(new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }), job),
};
