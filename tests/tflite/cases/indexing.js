import { array, bool, counting, f32, i32, i64 } from '../../support/arrays.js';
import { EXACT } from '../../support/close.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester } from '../../support/tflite-operator.js';

const { typed } = seededRandom(7);
const check = operatorTester({ tolerance: EXACT });
const DEPENDS_ON_DATA = { shapesKnown: false };

describe.each(['float32', 'int32'])('on %s', (dtype) => {
  const data = (...shape) => counting(shape, dtype);
  const scalar = (value) => array(dtype, value);

  check('GATHER_ND', [data(3, 4, 5), i32([2, 1, 0, 3], [2, 2])]);
  check('GATHER_ND', [data(3, 4), i64([2, 1], [2])]);
  check('EMBEDDING_LOOKUP', [i32([2, 0, 2]), data(3, 4, 2)], { dtype });

  const choices = [data(3, 2, 4), typed(dtype, [3, 2, 4])];
  for (const shape of [[3, 2, 4], [3], []]) {
    check('SELECT', [typed('bool', shape), ...choices], { dtype });
  }
  check('SELECT_V2', [typed('bool', [4]), data(3, 1), scalar(-1)], { dtype });

  for (const axis of [-1, 0, 1]) {
    const operands = [i32([0, 3, -1, 4, 2, 1], [2, 3]), i32(4), scalar(5), scalar(-2)];
    check('ONE_HOT', operands, { axis, dtype });
  }

  check('MATRIX_DIAG', [data(2, 3)]);
  check('MATRIX_SET_DIAG', [data(2, 3, 5), typed(dtype, [2, 3])]);
  check('MATRIX_SET_DIAG', [data(4, 2), typed(dtype, [2])]);

  for (const k of [1, 4]) {
    // Whole numbers, so that there are ties.
    const x = array(dtype, [...typed('int32', [18], [0, 4]).data], [2, 9]);
    check('TOPK_V2', [x, i32(k)], { results: [{ dtype }, { dtype: 'int32' }] });
  }

  check('SCATTER_ND', [i32([3, 0, 3], [3, 1]), data(3, 2), i32([4, 2])]);
  check('SCATTER_ND', [i32([1, 2, 0, 1], [2, 2]), data(2), i32([2, 3])]);
  check('SPARSE_TO_DENSE', [i32([0, 1, 1, 2], [2, 2]), i32([2, 3]), data(2), scalar(-1)]);
  check('SPARSE_TO_DENSE', [i32([1, 3]), i32([5]), scalar(7), scalar(0)]);

  for (const start of [
    [1, 0, 2],
    [-3, 9, 4],
  ]) {
    check('DYNAMIC_UPDATE_SLICE', [data(3, 4, 5), typed(dtype, [2, 1, 3]), i32(start)]);
  }

  check('SEGMENT_SUM', [data(5, 2), i32([0, 0, 1, 2, 2])]);
  for (const name of ['SUM', 'PROD', 'MAX', 'MIN']) {
    // One row is dropped, and two segments are empty.
    check(`UNSORTED_SEGMENT_${name}`, [data(5, 2), i32([2, 0, -1, 2, 0]), i32(4)]);
    check(`UNSORTED_SEGMENT_${name}`, [data(2, 2, 3), i32([1, 0, 1, 1], [2, 2]), i32([2])]);
  }

  for (const indexType of ['int32', 'int64']) {
    const results = [{ dtype }, { dtype: indexType }];
    const x = array(dtype, [7, -2, 7, 3, -2, -2, 0]);
    check('UNIQUE', [x], { indexType, results }, DEPENDS_ON_DATA);
  }
});

describe('WHERE', () => {
  for (const flags of [typed('bool', [2, 3, 4]), bool([0, 0]), f32([0, -1.5, 0, 2], [2, 2])]) {
    check('WHERE', [flags], { dtype: 'int64' }, DEPENDS_ON_DATA);
  }
});
