import * as lanewise from 'lanewise';
import * as ort from 'lanewise/onnxruntime';

import { runJob } from './run-job.js';

export const run = (job) => runJob(lanewise, ort, job);
