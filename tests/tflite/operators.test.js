// Every operator against LiteRT. The cases share one file, so that they can be counted.

import './cases/control.js';
import './cases/convolution.js';
import './cases/dense.js';
import './cases/detection.js';
import './cases/elementwise.js';
import './cases/indexing.js';
import './cases/movement.js';
import './cases/quantized.js';
import './cases/recurrent.js';
import './cases/resize.js';
import './cases/weights.js';

import { readFileSync } from 'node:fs';

import { f32 } from '../support/arrays.js';
import { buildGraph, op } from '../support/graph.js';
import { expectFailure, withModel } from '../support/lanewise.js';
import { encodeTflite } from '../support/tflite-model.js';
import { compared } from '../support/tflite-operator.js';
import { BUILTINS } from '../support/tflite-schema.js';

const refused = JSON.parse(readFileSync(new URL('refused.json', import.meta.url))).flatMap(
  ({ operators }) => operators,
);

describe('of the builtin operators', () => {
  const comparedBuiltins = BUILTINS.filter((type) => compared.has(type));

  test(`${comparedBuiltins.length} are compared with LiteRT, which is at least 140`, () => {
    expect(comparedBuiltins.length).toBeGreaterThanOrEqual(140);
  });

  test(`the other ${refused.length} are listed with a reason`, () => {
    expect([...comparedBuiltins, ...refused].sort()).toEqual(BUILTINS.toSorted());
  });

  test.each(refused)('%s is refused by name', async (type) => {
    const bytes = encodeTflite(buildGraph({ x: f32([1]) }, { y: op(type, ['x']) }));
    await expectFailure(() => withModel(bytes, () => {}), 'UNSUPPORTED', `[${type}]`);
  });
});
