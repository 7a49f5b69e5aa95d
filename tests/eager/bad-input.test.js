import * as lanewise from 'lanewise';

import { expectFailure } from '../support/lanewise.js';

const { tensor, zeros } = lanewise;
const x = () => zeros([2, 3]);
const bytes = () => zeros([2], 'uint8');
const pixels = { data: new Uint8ClampedArray(4), width: 1, height: 1 };

function disposed() {
  const gone = x();
  gone.dispose();
  return gone;
}

// prettier-ignore
test.each([
  ['tensor', 'INVALID_ARGUMENT', /ragged.*\[3\]/, () => [[[1, 2], [3]]]],
  ['tensor', 'INVALID_ARGUMENT', /int32 takes a Int32Array.*Float32Array/, () => [new Float32Array(1), { dtype: 'int32' }]],
  ['tensor', 'INVALID_ARGUMENT', 'uint8 cannot hold 256', () => [[256], { dtype: 'uint8' }]],
  ['tensor', 'INVALID_ARGUMENT', 'int32 cannot hold 1.5', () => [[1.5], { dtype: 'int32' }]],
  ['tensor', 'INVALID_ARGUMENT', 'int64 cannot hold 9007199254740992', () => [[2 ** 53], { dtype: 'int64' }]],
  ['tensor', 'INVALID_ARGUMENT', 'float16 cannot hold 65520', () => [[65520], { dtype: 'float16' }]],
  ['tensor', 'INVALID_ARGUMENT', 'int4 cannot hold 8', () => [[8], { dtype: 'int4' }]],
  ['tensor', 'INVALID_ARGUMENT', '[2] takes 2 values, got 1', () => [[1], { dtype: 'int4', shape: [2] }]],
  ['tensor', 'INVALID_ARGUMENT', 'string cannot hold', () => [['\ud800']]],
  ['add', 'SHAPE_MISMATCH', /\[2, 3\].*\[4\]/, () => [x(), zeros([4])]],
  ['add', 'INVALID_ARGUMENT', 'uint8 cannot hold 300', () => [bytes(), 300]],
  ['add', 'INVALID_ARGUMENT', 'got [1, 2]', () => [x(), [1, 2]]],
  ['add', 'INVALID_ARGUMENT', 'float32 cannot hold "a"', () => [x(), 'a']],
  ['add', 'TYPE_MISMATCH', 'float32 and string', () => [x(), tensor('a')]],
  ['add', 'DISPOSED', 'disposed', () => [x(), disposed()]],
  ['sum', 'INVALID_ARGUMENT', 'axis 2 is out of range for rank 2', () => [x(), 2]],
  ['sum', 'INVALID_ARGUMENT', '[0.5]', () => [x(), 0.5]],
  ['softmax', 'INVALID_ARGUMENT', 'axis -3', () => [x(), -3]],
  ['unstack', 'INVALID_ARGUMENT', 'axis 5', () => [x(), 5]],
  ['stack', 'SHAPE_MISMATCH', 'cannot join', () => [[x(), zeros([3, 2])]]],
  ['concat', 'INVALID_ARGUMENT', 'got []', () => [[]]],
  ['split', 'SHAPE_MISMATCH', 'sizes [1, 1] do not split a length of 3', () => [x(), [1, 1], 1]],
  ['split', 'SHAPE_MISMATCH', '[-1, -1]', () => [x(), [-1, -1], 1]],
  ['split', 'SHAPE_MISMATCH', '2 equal parts', () => [x(), 2, 1]],
  ['split', 'INVALID_ARGUMENT', 'got 0', () => [x(), 0]],
  ['reshape', 'SHAPE_MISMATCH', '[2, 3] to [4]', () => [x(), [4]]],
  ['transpose', 'INVALID_ARGUMENT', 'twice', () => [x(), [0, 0]]],
  ['broadcastTo', 'SHAPE_MISMATCH', '[2, 3] to [3]', () => [x(), [3]]],
  ['gather', 'OUT_OF_RANGE', 'index 2', () => [x(), [2]]],
  ['matmul', 'SHAPE_MISMATCH', '[2, 3] by [2, 3]', () => [x(), x()]],
  ['topk', 'INVALID_ARGUMENT', 'cannot take 4', () => [x(), 4]],
  ['cast', 'INVALID_ARGUMENT', '"float" is not one of', () => [x(), 'float']],
  ['cast', 'INVALID_ARGUMENT', '"1x" is not a number', () => [tensor('1x'), 'int32']],
  ['arange', 'INVALID_ARGUMENT', 'step', () => [0, 1, 0]],
  ['constantOfShape', 'INVALID_ARGUMENT', '-1 is negative', () => [[2, -1], 0]],
  ['constantOfShape', 'LIMIT_EXCEEDED', '4294967296', () => [tensor([0n, 2n ** 32n]), 0]],
  ['constantOfShape', 'LIMIT_EXCEEDED', 'rank 13', () => [Array(13).fill(1), 0]],
  ['constantOfShape', 'LIMIT_EXCEEDED', '[65536, 65536]', () => [[65536, 65536], 0]],
  ['constantOfShape', 'TYPE_MISMATCH', 'float32', () => [tensor([2]), 0]],
  ['quantize', 'INVALID_ARGUMENT', 'int8 cannot hold 200', () => [x(), { scale: 1, zeroPoint: 200 }]],
  ['dequantize', 'INVALID_ARGUMENT', 'scale', () => [bytes()]],
  ['allClose', 'SHAPE_MISMATCH', '[2, 3] and [2]', () => [x(), bytes()]],
  ['nonMaxSuppression', 'SHAPE_MISMATCH', '[2, 3] and [2]', () => [x(), bytes()]],
  ['fromImage', 'INVALID_ARGUMENT', 'takes 8 values, got 4', () => [{ ...pixels, width: 2 }]],
  ['fromImage', 'INVALID_ARGUMENT', '[0, 4]', () => [pixels, { size: [0, 4] }]],
  ['toImageData', 'SHAPE_MISMATCH', '[2, 2, 2]', () => [zeros([2, 2, 2])]],
])('%s fails with %s and %s', (name, code, mention, makeArguments) => {
  const given = makeArguments();
  return expectFailure(() => lanewise[name](...given), code, new RegExp(`^${name}: `), mention);
});

const NOT_OPERATORS =
  /^([A-Z]|init$|(load|inspect)Model$|runtimeInfo$|createBatcher$|promoteTypes$)/;
const WRONG = [undefined, null, {}, 'text', -7.5, [null], 2n ** 70n];

test.each(Object.keys(lanewise).filter((name) => !NOT_OPERATORS.test(name)))(
  '%s gives a result or its own error for any arguments',
  (name) => {
    const values = [...WRONG, 1, [1, 1], x(), zeros([1, 2, 2, 1]), tensor([1n])];
    const strays = values.flatMap((a) =>
      values.flatMap((b) => {
        try {
          lanewise[name](a, b);
          return [];
        } catch (error) {
          const isOurs = error instanceof lanewise.LanewiseError && error.code !== 'INTERNAL';
          return isOurs && error.message.startsWith(`${name}: `) ? [] : `${a}, ${b}: ${error}`;
        }
      }),
    );
    expect(strays.slice(0, 3)).toEqual([]);
  },
);
