import { run } from '../job.js';
import { serve } from '../messages.js';

serve(run);
