import { cast, concat, slice, tensor, transpose } from 'lanewise';

import { numpy } from '../eager/numpy.js';
import { array, sequence } from '../support/arrays.js';
import { toTensor } from '../support/lanewise.js';

/** The names that NumPy knows them by, through ml_dtypes. */
const FLOATS = {
  float8e4m3fn: 'float8_e4m3fn',
  float8e4m3fnuz: 'float8_e4m3fnuz',
  float8e5m2: 'float8_e5m2',
  float8e5m2fnuz: 'float8_e5m2fnuz',
  float4e2m1: 'float4_e2m1fn',
};
const NAMES = {
  ...FLOATS,
  float8e8m0: 'float8_e8m0fnu',
  int4: 'int4',
  uint4: 'uint4',
  int2: 'int2',
  uint2: 'uint2',
};
const bitsOf = (dtype) => Number(/\d/.exec(dtype)[0]);
const everyByte = Uint8Array.from(sequence(256));

describe.each(Object.entries(NAMES))('%s', (dtype, name) => {
  const bits = bitsOf(dtype);
  const codes = `((arange(256)[:, None] >> arange(0, 8, ${bits})) % ${2 ** bits}).ravel()`;
  const values = numpy(`${codes}.astype(uint8).view("${name}")`, [], 'float64');

  test('every byte reads as NumPy reads it, in JavaScript and in the core', () => {
    const all = () => tensor(everyByte, { dtype });
    expect([...all()]).toEqual([...values().data]);
    expect([...cast(all(), 'float64')]).toEqual([...values().data]);
    expect([...all().clone().data]).toEqual([...everyByte]);
  });

  test('every value is stored exactly, from JavaScript and by a cast', () => {
    const finite = [...values().data].filter(Number.isFinite);
    expect([...tensor(finite, { dtype })]).toEqual(finite);
    expect([...cast(tensor(finite), dtype)]).toEqual(finite);
  });

  test('elements move across the edges of bytes', () => {
    const [a, b, c, d, e, f] = values().data.slice(112, 118);
    const x = tensor(
      [
        [a, b, c],
        [d, e, f],
      ],
      { dtype },
    );
    const odd = slice(transpose(x), [0, 1]);
    expect([...concat([odd, odd])]).toEqual([d, e, f, d, e, f]);
    expect(odd.data).toHaveLength(Math.ceil((3 * bits) / 8));
  });
});

describe.each(Object.entries(FLOATS))('rounding to %s', (dtype, name) => {
  // Every sixteenth of each power of two: exact values, ties, and those between.
  const magnitudes = sequence(
    40 * 32,
    (index) => 2 ** ((index >> 5) - 21) * (1 + (index % 32) / 32),
  );
  const reals = array(
    'float32',
    [...magnitudes, Infinity, 0].flatMap((value) => [value, -value]),
  );
  const largest = `nanmax(nan_to_num(arange(${2 ** bitsOf(dtype)}).astype(uint8).view("${name}").astype(float), posinf=0))`;
  const expected = numpy(`clip(a, -${largest}, ${largest}).astype("${name}")`, [reals], 'float64');

  test('a cast saturates, with ties to even', () => {
    expect([...cast(toTensor(reals), dtype)]).toEqual([...expected().data]);
  });

  test('plain values round alike', () => {
    const most = Math.max(...expected().data);
    const fits = (_, index) => Math.abs(reals.data[index]) <= most;
    expect([...tensor([...reals.data].filter(fits), { dtype })]).toEqual(
      [...expected().data].filter(fits),
    );
  });
});

test('a cast to a narrow integer wraps', () => {
  expect([...cast(tensor([-9, -8, 7, 8, 17.5]), 'int4')]).toEqual([7, -8, 7, -8, 1]);
  expect([...cast(tensor([-1, 5], { dtype: 'int8' }), 'uint2')]).toEqual([3, 1]);
});

test('a cast to float8e8m0 rounds up', () => {
  expect([...cast(tensor([0.124, 1, 1.1, NaN]), 'float8e8m0')]).toEqual([0.125, 1, 2, NaN]);
});
