// dist/lanewise-threads.js. The loader imports it for the glue, and each worker of the pool runs
// it, whereupon the glue starts by itself.

import './node-scope.ts';

export { default } from '../generated/core-threads.cjs';
