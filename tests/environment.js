// Jest's Node environment, with quick access to the language's own globals.
import { runInContext, runInNewContext } from 'node:vm';

import { TestEnvironment } from 'jest-environment-node';

/** `Math`, `Number`, `Float32Array` and so on. No script may declare the two constants again. */
const BUILT_INS = runInNewContext('Object.getOwnPropertyNames(globalThis)').filter(
  (name) => /^[A-Z]/.test(name) && !['Infinity', 'NaN'].includes(name),
);

export default class extends TestEnvironment {
  constructor(...settings) {
    super(...settings);
    // Each read of a sandbox's global calls out to a proxy, which makes a loop over a tensor many
    // times slower. The constants of a script are found first, and cost nothing. The price is that
    // no test can replace one of these, as fake timers would `Date`.
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }
}
