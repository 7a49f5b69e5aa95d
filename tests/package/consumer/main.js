import { readFile } from 'node:fs/promises';

import * as lanewise from 'lanewise';
import * as ort from 'lanewise/onnxruntime';

import { runJob } from './run-job.js';

const job = JSON.parse(await readFile(process.argv[2], 'utf8'));
console.log(JSON.stringify(await runJob(lanewise, ort, job)));
