import * as lanewise from '../node_modules/lanewise/dist/index.js';
import * as ort from '../node_modules/lanewise/dist/onnxruntime/index.js';
import { runJob } from '../run-job.js';

export const run = (job) => runJob(lanewise, ort, job);
