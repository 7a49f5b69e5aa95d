import { runJob } from './job.js';

globalThis.postMessage(await runJob({ threads: 2 }));
