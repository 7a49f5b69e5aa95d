import { inspect, stripVTControlCharacters } from 'node:util';

import { arange, reshape, tensor } from 'lanewise';

test.each([
  [() => tensor(0.1), 'Tensor float32 [] 0.1'],
  [() => tensor([NaN, -0, -Infinity]), 'Tensor float32 [3] [NaN, -0, -Infinity]'],
  [
    () =>
      tensor([
        [1, -20],
        [300, 4.5],
      ]),
    'Tensor float32 [2, 2]\n[[  1, -20],\n [300, 4.5]]',
  ],
  [() => tensor([2n ** 62n]), 'Tensor int64 [1] [4611686018427387904]'],
  [() => tensor(['a\0']), 'Tensor string [1] ["a\\u0000"]'],
  [() => tensor([1, -2], { dtype: 'complex64' }), 'Tensor complex64 [1] [1-2i]'],
  [() => tensor([], { shape: [0] }), 'Tensor float32 [0] []'],
  [() => tensor([true], { minMax: [0, 1] }), 'Tensor bool [1] minMax=[0,1] [true]'],
  [() => arange(1000), 'Tensor float32 [1000] [0, 1, 2, …, 997, 998, 999]'],
])('the console shows example %#', (make, text) => {
  expect(inspect(make())).toBe(text);
});

test('a large matrix shows its corners', () => {
  expect(String(reshape(arange(1e6), [1000, 1000])).split('\n')).toHaveLength(8);
});

describe('in Jest', () => {
  test.each(['toEqual', 'toStrictEqual'])(
    '%s compares elements, shapes and attributes',
    (matcher) => {
      expect(tensor([1, 2]))[matcher](tensor([1, 2]));
      for (const other of [
        tensor([1, 3]),
        tensor([[1, 2]]),
        tensor([1, 2], { dtype: 'int8' }),
        tensor([1, 2], { minMax: [0, 2] }),
      ]) {
        expect({ x: tensor([1, 2]) }).not[matcher]({ x: other });
      }
    },
  );

  test('a failure shows the element that differs', () => {
    let message;
    try {
      expect(tensor([1, 25])).toEqual(tensor([1, 37]));
    } catch (error) {
      message = stripVTControlCharacters(error.message);
    }
    expect(message).toMatch(/-\s+37,\n\+\s+25,/);
  });
});
