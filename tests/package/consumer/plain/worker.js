import { serve } from '../messages.js';
import { run } from './job.js';

serve(run);
