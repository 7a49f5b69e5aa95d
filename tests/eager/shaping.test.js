import {
  arange,
  broadcastTo,
  concat,
  expandDims,
  gather,
  ones,
  pad,
  reshape,
  slice,
  split,
  squeeze,
  stack,
  takeAlongAxis,
  tensor,
  tile,
  transpose,
  unstack,
  zeros,
} from 'lanewise';

import { NUMERIC } from '../support/arrays.js';
import { toTensor } from '../support/lanewise.js';
import { expectAgrees, numpy, sample, testOperator } from './numpy.js';

const SHAPE = [3, 1, 5];
const WIDTHS = [
  [1, 0],
  [0, 0],
  [4, 2],
];

const MOVES = [
  ['reshape', (a) => reshape(a, [5, -1]), 'a.reshape(5, -1)'],
  ['squeeze', (a) => squeeze(a), 'squeeze(a)'],
  ['expandDims', (a) => expandDims(a, [0, -1]), 'expand_dims(a, (0, -1))'],
  ['transpose', (a) => transpose(a), 'a.T'],
  ['transpose', (a) => transpose(a, [2, 0, 1]), 'transpose(a, (2, 0, 1))'],
  ['broadcastTo', (a) => broadcastTo(a, [2, 3, 4, 5]), 'broadcast_to(a, (2, 3, 4, 5))'],
  ['slice', (a) => slice(a, [1]), 'a[1:]'],
  ['slice', (a) => slice(a, [0, 0, -4], [2, 9, -1]), 'a[0:2, 0:9, -4:-1]'],
  ['slice', (a) => slice(a, [-1, 0, 1], undefined, [-1, 1, 2]), 'a[-1::-1, :, 1::2]'],
  [
    'gather',
    (a) =>
      gather(
        a,
        [
          [4, -1],
          [0, 2],
        ],
        2,
      ),
    'take(a, [[4, -1], [0, 2]], 2)',
  ],
  ['gather', (a) => gather(a, 1), 'a[1]'],
  [
    'takeAlongAxis',
    (a) => takeAlongAxis(a, [[[4]], [[0]], [[2]]]),
    'take_along_axis(a, array([[[4]], [[0]], [[2]]]), -1)',
  ],
  ['split', (a) => split(a, [1, -1, 0, 2], -1)[1], 'a[..., 1:3]'],
  ['unstack', (a) => unstack(a, 2)[3], 'a[..., 3]'],
  ['concat', (a) => concat([a, slice(a, [2])]), 'concatenate([a, a[2:]])'],
  ['stack', (a) => stack([a, a], -1), 'stack([a, a], -1)'],
  ['tile', (a) => tile(a, [2, 3]), 'tile(a, (2, 3))'],
  ['tile', (a) => tile(a, [2, 1, 1, 1]), 'tile(a, (2, 1, 1, 1))'],
  ...['edge', 'reflect', 'symmetric', 'wrap'].map((mode) => [
    'pad',
    (a) => pad(a, WIDTHS, { mode }),
    `pad(a, ${JSON.stringify(WIDTHS)}, "${mode}")`,
  ]),
];

for (const [name, call, expression] of MOVES) {
  testOperator(name, call, expression, { kinds: 'biufc', shapes: [[SHAPE]], takesStrings: true });

  // NumPy moves numbers, each of which stands for a string.
  const numbers = sample('int32', SHAPE, [0, 999]);
  const expected = numpy(expression, [numbers], 'int32');
  const spell = ({ shape, data }) =>
    tensor(
      Array.from(data, (number) => `é\0${number}`),
      { shape },
    );
  test(`${name} as ${expression} on strings`, () =>
    expect(call(spell(numbers))).toEqual(spell(expected())));
}

testOperator(
  'pad',
  (a) => pad(a, WIDTHS, { value: 1 }),
  `pad(a, ${JSON.stringify(WIDTHS)}, constant_values=1)`,
  { kinds: 'biufc', shapes: [[SHAPE]], takesStrings: true },
);

test('pad fills strings', () => {
  expect([
    ...pad(tensor(['a']), [[1, 0]]),
    ...pad(tensor(['a']), [[0, 1]], { value: 'z' }),
  ]).toEqual(['', 'a', 'a', 'z']);
});

describe.each(NUMERIC)('%s', (dtype) => {
  for (const [call, expression] of [
    [() => arange(3, 20, 4, dtype), 'arange(3, 20, 4)'],
    [() => zeros([2, 3], dtype), 'zeros((2, 3))'],
    [() => ones([], dtype), 'ones(())'],
  ]) {
    const expected = numpy(expression, [], dtype);
    test(expression, () => expectAgrees(call(), expected()));
  }
});

test('arange starts at zero, and counts down', () => {
  expect([[...arange(3)], [...arange(1, 0, -0.5)], [...arange(2, 2)]]).toEqual([
    [0, 1, 2],
    [1, 0.5],
    [],
  ]);
});

test('a call like the last one follows its own parameters and elements', () => {
  for (const start of [0, 0, 0, 1, 1, 2, 0]) {
    const x = sample('int32', [4]);
    expect([...slice(toTensor(x), [start], [start + 2])]).toEqual([
      ...x.data.slice(start, start + 2),
    ]);
    expect([...gather(toTensor(x), [start])]).toEqual([x.data[start]]);
  }
});
