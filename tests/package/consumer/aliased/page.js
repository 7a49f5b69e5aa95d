import * as lanewise from 'lanewise';
import { InferenceSession, Tensor } from 'library';

import { runJob } from '../run-job.js';

window.runIn = { page: (job) => runJob(lanewise, { InferenceSession, Tensor }, job) };
