import * as lanewise from 'lanewise';

import { always, floating, kindOf, same, testOperator } from './numpy.js';

const { allClose, argmax, argsort, cumsum, max, sort, sum, tensor, topk } = lanewise;

const total = (dtype) => ({ b: 'int64', i: 'int64', u: 'uint64' })[kindOf(dtype)] ?? dtype;
const index = always('int64');
/** Sums of terms up to 9 cancel, so their error follows the terms. */
const tolerance = { float32: { absolute: 1e-4, relative: 2e-5 } };
const shapes = [[[2, 3, 37]], [[5, 2, 4]], [[3, 3, 19]], [[1, 1, 1]]];
const kinds = 'biuf';

const python = (axis) => (axis === undefined ? 'None' : Array.isArray(axis) ? `(${axis},)` : axis);

describe.each([
  [undefined, false],
  [0, false],
  [-1, true],
  [[0, 2], false],
])('over axis %j, keepDims %s', (axis, keepDims) => {
  const results = { sum: total, prod: total, mean: floating, max: same, min: same };
  const others = { any: always('bool'), all: always('bool') };
  const locators = Array.isArray(axis) ? {} : { argmax: index, argmin: index };
  for (const [name, result] of Object.entries({ ...results, ...others, ...locators })) {
    const call = (x) => lanewise[name](x, axis, { keepDims });
    const expression = `${name}(a, ${python(axis)}, keepdims=${keepDims ? 'True' : 'False'})`;
    const ranges = name === 'prod' ? [[-2, 2]] : [];
    testOperator(name, call, expression, {
      kinds: name in others ? 'biufc' : kinds,
      shapes,
      result,
      tolerance,
      ranges,
    });
  }
});

describe.each([0, -1])('along axis %d', (axis) => {
  const order = `argsort(a, ${axis}, kind="stable")`;
  const best = `take(argsort(-a.astype(float), ${axis}, kind="stable"), [0, 1], ${axis})`;
  const long = { kinds, shapes: shapes.slice(0, 3) };
  testOperator('cumsum', (x) => cumsum(x, axis), `cumsum(a, ${axis})`, {
    kinds,
    shapes,
    result: total,
    tolerance,
  });
  testOperator('sort', (x) => sort(x, axis), `sort(a, ${axis})`, { kinds, shapes });
  testOperator(
    'sort',
    (x) => sort(x, axis, { descending: true }),
    `flip(sort(a, ${axis}), ${axis})`,
    { kinds, shapes },
  );
  testOperator('argsort', (x) => argsort(x, axis), order, { kinds, shapes, result: index });
  testOperator('topk', (x) => topk(x, 2, axis).indices, best, { ...long, result: index });
  testOperator(
    'topk',
    (x) => topk(x, 2, axis).values,
    `take_along_axis(a, ${best}, ${axis})`,
    long,
  );
});

test('cumsum flattens, excludes and reverses', () => {
  const x = tensor([
    [1, 2],
    [3, 4],
  ]);
  expect([...cumsum(x)]).toEqual([1, 3, 6, 10]);
  expect([...cumsum(x, undefined, { exclusive: true, reverse: true })]).toEqual([9, 7, 4, 0]);
});

test('a NaN sorts last, and the two zeros are a tie', () => {
  const x = tensor([NaN, 0, Infinity, -0, -Infinity]);
  expect([...argsort(x)]).toEqual([4n, 1n, 3n, 2n, 0n]);
  expect([...topk(x, 1, 0, { largest: false }).values]).toEqual([-Infinity]);
  expect([argmax(x).toArray(), max(x).toArray()]).toEqual([0n, NaN]);
});

test('64-bit integers sort by all their bits', () => {
  const values = [2n ** 64n - 1n, 2n ** 63n, 2n ** 63n + 1n, 0n];
  expect([...argsort(tensor(values, { dtype: 'uint64' }))]).toEqual([3n, 1n, 2n, 0n]);
});

test('empty axes', () => {
  const empty = tensor([], { shape: [3, 0] });
  expect([...sum(empty, -1)]).toEqual([0, 0, 0]);
  expect([lanewise.all(empty).toArray(), lanewise.any(empty).toArray()]).toEqual([true, false]);
  expect(topk(tensor([1, 2]), 0).values.shape).toEqual([0]);
});

test.each(
  [
    [[1, 100], [1, 100.0005], {}, true],
    [[1, 100], [1, 100.002], {}, false],
    [[0], [0.01], { atol: 0.02 }, true],
    [[Infinity], [Infinity], {}, true],
    [[1], [Infinity], {}, false],
    [[-Infinity], [Infinity], {}, false],
    [[NaN], [NaN], {}, false],
    [[NaN], [NaN], { equalNaN: true }, true],
    [[1n], [1], {}, true],
    [['a'], ['b'], {}, false],
    [[], [], {}, true],
  ].map((row) => [row.slice(0, 3).map(String).join(' | '), ...row]),
)('allClose: %s', (_, a, b, options, expected) => {
  expect(allClose(tensor(a), tensor(b), options)).toBe(expected);
});
