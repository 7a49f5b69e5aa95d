import * as lanewise from 'lanewise';

import { array, DTYPES, FLOATS } from '../support/arrays.js';
import { BROADCAST_PAIRS } from '../support/broadcast.js';
import { toTensor } from '../support/lanewise.js';
import { always, expectAgrees, floating, numpy, realPart, sample, testOperator } from './numpy.js';

const { cast, clip, equal, leftShift, notEqual, rightShift, tensor, where } = lanewise;

const SINGLES = [[[3, 13]], [[]], [[0, 2]]];
const PAIRS = [...BROADCAST_PAIRS, [[2, 0], [1]]];
const bool = always('bool');

function testAll(expressions, options) {
  for (const [name, expression] of Object.entries(expressions)) {
    testOperator(name, lanewise[name], expression, options);
  }
}
const sameNames = (names) =>
  Object.fromEntries(names.split(' ').map((name) => [name, `${name}(a)`]));
const unary = (expressions, kinds, options) =>
  testAll(expressions, { kinds, shapes: SINGLES, ...options });
const binary = (expressions, kinds, options) =>
  testAll(expressions, { kinds, shapes: PAIRS, ...options });

unary({ abs: 'abs(a)' }, 'biufc', { result: realPart });
unary({ neg: '-a', square: 'a * a' }, 'iufc');
unary({ ...sameNames('sign floor ceil round trunc'), relu: 'maximum(a, 0)' }, 'iuf');
unary({ bitwiseNot: '~a' }, 'iu');
unary({ logicalNot: 'a == 0' }, 'biuf', { result: bool });
unary({ isNaN: 'isnan(a)', isInf: 'isinf(a)' }, 'biuf', { result: bool });
unary(sameNames('asin acos atanh'), 'biuf', { result: floating, ranges: [[-1, 1]] });
unary(
  {
    ...sameNames(
      'sqrt exp expm1 log log1p log2 log10 sin cos tan atan sinh cosh tanh asinh acosh erf',
    ),
    rsqrt: '1 / sqrt(a)',
    reciprocal: '1 / a',
    sigmoid: '1 / (1 + exp(-a))',
    softplus: 'log1p(exp(a))',
    silu: 'a / (1 + exp(-a))',
    hardSwish: 'a * clip(a / 6 + 0.5, 0, 1)',
    hardSigmoid: 'clip(0.2 * a + 0.5, 0, 1)',
    gelu: 'a * (1 + erf(a / sqrt(2))) / 2',
    leakyRelu: 'where(a < 0, 0.01 * a, a)',
    elu: 'where(a < 0, expm1(a), a)',
  },
  'biuf',
  { result: floating },
);
testOperator(
  'gelu',
  (x) => lanewise.gelu(x, { approximate: true }),
  'a * (1 + tanh(sqrt(2 / pi) * (a + 0.044715 * a**3))) / 2',
  { kinds: 'biuf', shapes: SINGLES, result: floating },
);

binary({ add: 'a + b', mul: 'a * b' }, 'biufc');
binary({ sub: 'a - b' }, 'iufc');
binary({ div: 'a / b' }, 'biufc', { result: floating });
binary({ atan2: 'atan2(a, b)' }, 'biuf', { result: floating });
binary(
  { floorDiv: 'a // b', mod: 'a % b', fmod: 'fmod(a, b)', prelu: 'where(a < 0, a * b, a)' },
  'iuf',
);
binary({ pow: 'a ** b' }, 'iuf', {
  ranges: [
    [-9, 9],
    [0, 4],
  ],
});
binary({ minimum: 'minimum(a, b)', maximum: 'maximum(a, b)' }, 'biuf');
binary({ bitwiseAnd: 'a & b', bitwiseOr: 'a | b', bitwiseXor: 'a ^ b' }, 'biu');
binary({ leftShift: 'a << b', rightShift: 'a >> b' }, 'iu', {
  ranges: [
    [-99, 99],
    [0, 70],
  ],
});
binary({ equal: 'a == b', notEqual: 'a != b' }, 'biufc', { result: bool, takesStrings: true });
binary({ less: 'a < b', lessEqual: 'a <= b', greater: 'a > b', greaterEqual: 'a >= b' }, 'biuf', {
  result: bool,
});
binary(
  {
    logicalAnd: 'logical_and(a, b)',
    logicalOr: 'logical_or(a, b)',
    logicalXor: 'logical_xor(a, b)',
  },
  'biufc',
  { result: bool },
);

const triples = [[[4, 1], [5], []]];
testOperator('clip', clip, 'clip(a, b, c)', { kinds: 'biuf', shapes: triples });
testOperator('where', (a, b, c) => where(notEqual(a, 0), b, c), 'where(a != 0, b, c)', {
  kinds: 'biufc',
  shapes: triples,
  ranges: [[0, 1]],
  takesStrings: true,
});

describe.each(DTYPES.filter((dtype) => dtype !== 'string'))('cast from %s', (from) => {
  for (const to of DTYPES.filter((dtype) => dtype !== 'string')) {
    const input = sample(from, [21], [0, 100]);
    const keepsAll = to === 'bool' || to.startsWith('complex');
    const expected = numpy(keepsAll ? 'a' : 'real(a)', [input], to);
    test(`to ${to}`, () => expectAgrees(cast(toTensor(input), to), expected()));
  }
});

describe.each(FLOATS)('special %s values', (dtype) => {
  const specials = array(dtype, [NaN, Infinity, -Infinity, 0, -0, 1, -1]);
  const column = { ...specials, shape: [7, 1] };
  const cases = { isNaN: 'isnan(a)', isInf: 'isinf(a)', equal: 'a == b', less: 'a < b' };
  for (const [name, expression] of Object.entries({
    ...cases,
    maximum: 'maximum(a, b)',
    div: 'a / b',
  })) {
    const expected = numpy(expression, [specials, column], name in cases ? 'bool' : dtype);
    test(name, () =>
      expectAgrees(lanewise[name](toTensor(specials), toTensor(column)), expected()),
    );
  }
});

test('a negative count shifts every bit out', () => {
  const x = tensor([-8, 8], { dtype: 'int32' });
  expect([leftShift(x, -1).toArray(), rightShift(x, -1).toArray()]).toEqual([
    [0, 0],
    [-1, 0],
  ]);
});

test('int64 arithmetic keeps every bit', () => {
  expect(lanewise.add(tensor([2n ** 62n]), 2n ** 53n + 1n).toArray()).toEqual([
    2n ** 62n + 2n ** 53n + 1n,
  ]);
});

describe('strings', () => {
  const words = () => tensor([['a\0b'], ['a\0c'], ['']]);

  test('compare whole, with broadcasting', () => {
    expect(equal(words(), tensor(['a\0c', ''])).toArray()).toEqual([
      [false, false],
      [true, false],
      [false, true],
    ]);
    expect([...notEqual(words(), 'a\0b')]).toEqual([false, true, true]);
  });

  test('are selected', () => {
    expect([...where(equal(words(), ''), '🙂', words())]).toEqual(['a\0b', 'a\0c', '🙂']);
  });

  test.each([
    [
      'float32',
      [0.1, 100, -1.5e-7, NaN, Infinity, -Infinity],
      ['0.1', '100', '-1.5e-07', 'NaN', 'INF', '-INF'],
    ],
    ['float64', [0.1 + 0.2, 1e300], ['0.30000000000000004', '1e+300']],
    ['int64', [-(2n ** 63n), 2n ** 53n + 1n], ['-9223372036854775808', '9007199254740993']],
    ['uint64', [2n ** 64n - 1n], ['18446744073709551615']],
    ['bool', [true, false], ['1', '0']],
  ])('cast from and to %s', (dtype, values, texts) => {
    expect(cast(tensor(values, { dtype }), 'string').toArray()).toEqual(texts);
    expect(cast(tensor(texts), dtype)).toEqual(tensor(values, { dtype }));
  });

  test('parse in any notation', () => {
    expect([...cast(tensor(['1E3', '100.5', '+7']), 'int32')]).toEqual([1000, 100, 7]);
    expect([...cast(tensor(['+inf', 'nan']), 'float32')]).toEqual([Infinity, NaN]);
  });
});
