import fc from 'fast-check';
import { concat, constantOfShape, reshape, split, stack, tensor, unstack } from 'lanewise';

import { bytesOf, DTYPES, sizeOf, STORAGE } from '../support/arrays.js';
import { toTensor } from '../support/lanewise.js';
import { anyRecord, check, contents, records, shapes } from './arbitraries.js';

const BITWISE = { bitwise: true };

const attributesOf = ({ quantization, minMax, narrowRange, finalDtype }) => ({
  quantization,
  minMax,
  narrowRange,
  finalDtype,
});

/** Every attribute, with quantisation along the last axis where `perAxis` and there is one. */
function attributesFor(shape, perAxis) {
  const each = (valueAt) => Array.from({ length: shape.at(-1) }, (_, index) => valueAt(index));
  const quantization =
    perAxis && shape.length > 0
      ? {
          scale: each((index) => 0.1 + index),
          zeroPoint: each((index) => index),
          axis: shape.length - 1,
        }
      : { scale: 0.1, zeroPoint: 3 };
  return { quantization, minMax: [-1, 6], narrowRange: true, finalDtype: 'int8' };
}

function changeElement({ dtype, data }, place) {
  if (dtype === 'string') data[place % data.length] += '\0';
  else bytesOf({ data })[place % data.byteLength] ^= 1;
}

describe.each(DTYPES)('%s', (dtype) => {
  test('a tensor gives back what it was made of', () =>
    check(anyRecord(dtype), (record) => {
      const made = toTensor(record);
      expect(contents(made)).toEqual(contents(record));
      expect(made.data.constructor.name).toBe(STORAGE[dtype]?.name ?? 'Array');
    }));

  test('concat undoes split', () =>
    check(
      anyRecord(dtype, 1),
      fc.nat(),
      fc.array(fc.nat(), { maxLength: 4 }),
      fc.nat(),
      fc.boolean(),
      (record, pick, cuts, rest, perAxis) => {
        const rank = record.shape.length;
        const axis = (pick % (2 * rank)) - rank;
        const length = record.shape.at(axis);
        const ends = [...cuts.map((cut) => cut % (length + 1)).sort(), length];
        const sizes = ends.map((end, index) => end - (ends[index - 1] ?? 0));
        const asked = sizes.map((size, index) => (index === rest % 8 ? -1 : size));
        const attributes = attributesFor(record.shape, perAxis);
        const parts = split(toTensor(record, attributes), asked, axis);
        expect(parts.map(({ shape }) => shape)).toEqual(
          sizes.map((size) => record.shape.with(axis, size)),
        );
        const joined = concat(parts, axis);
        expect(contents(joined)).toEqual(contents(record));
        expect(attributesOf(joined)).toEqual(attributes);
      },
    ));

  test('unstack undoes stack', () => {
    const lists = shapes().chain((shape) =>
      fc.array(records(dtype, shape), { minLength: 1, maxLength: 4 }),
    );
    check(lists, fc.nat(), (list, pick) => {
      const rank = list[0].shape.length + 1;
      const axis = (pick % (2 * rank)) - rank;
      const stacked = stack(
        list.map((record) => toTensor(record)),
        axis,
      );
      expect(stacked.shape.at(axis)).toBe(list.length);
      expect(unstack(stacked, axis).map(contents)).toEqual(list.map(contents));
    });
  });

  test('a clone is equal and independent', () =>
    check(
      anyRecord(dtype),
      fc.boolean(),
      fc.boolean(),
      fc.nat(),
      (record, perAxis, isExposed, place) => {
        const attributes = attributesFor(record.shape, perAxis);
        const original = toTensor(record, attributes);
        if (isExposed) expect(contents(original)).toEqual(contents(record));
        const copy = original.clone();
        expect(copy.equals(original, BITWISE)).toBe(true);
        expect(attributesOf(copy)).toEqual(attributes);
        if (original.size > 0) changeElement(original, place);
        original.dispose();
        expect(contents(copy)).toEqual(contents(record));
      },
    ));

  test('a change to one element breaks equality', () =>
    check(anyRecord(dtype, 0, 1), fc.nat(), (record, place) => {
      const changed = toTensor(record);
      changeElement(changed, place);
      expect([changed.equals(toTensor(record), BITWISE), changed.equals(toTensor(record))]).toEqual(
        [false, false],
      );
    }));

  test('a change to one attribute breaks equality', () =>
    check(anyRecord(dtype), (record) => {
      const attributes = attributesFor(record.shape, false);
      const changes = [
        { shape: [1, ...record.shape] },
        { quantization: undefined },
        { quantization: { scale: 0.2, zeroPoint: 3 } },
        { quantization: { scale: 0.1, zeroPoint: 4 } },
        ...record.shape.map((_, axis) => ({ quantization: { scale: 0.1, zeroPoint: 3, axis } })),
        { minMax: undefined },
        { minMax: [-2, 6] },
        { minMax: [-1, 7] },
        { narrowRange: false },
        { finalDtype: undefined },
        { finalDtype: 'uint8' },
      ];
      const original = toTensor(record, attributes);
      const isEqualWith = (change) =>
        toTensor(record, { ...attributes, ...change }).equals(original, BITWISE);
      expect(isEqualWith({})).toBe(true);
      expect(changes.filter(isEqualWith)).toEqual([]);
    }));

  test('equals no other dtype, even when empty', () => {
    const empty = (type) => tensor([], { dtype: type });
    expect(DTYPES.filter((other) => empty(other).equals(empty(dtype)))).toEqual([dtype]);
  });

  test('a view is independent too', () =>
    check(anyRecord(dtype, 0, 1), (record) => {
      const original = toTensor(record);
      changeElement(reshape(original, [-1]), 0);
      expect(contents(original)).toEqual(contents(record));
    }));

  test('constantOfShape fills exactly', () =>
    check(
      records(dtype, []),
      shapes(),
      fc.constantFrom(undefined, 'int32', 'int64'),
      (record, shape, shapeType) => {
        const value = toTensor(record).toArray();
        const filled = constantOfShape(
          shapeType ? tensor(shape, { dtype: shapeType }) : shape,
          value,
          dtype,
        );
        expect([filled.dtype, filled.shape, [...filled]]).toEqual([
          dtype,
          shape,
          Array(sizeOf(shape)).fill(value),
        ]);
      },
    ));
});

test.each(['float16', 'bfloat16', 'float32', 'float64', 'complex64', 'complex128', 'float8e5m2'])(
  '%s zeros and NaNs are equal by value or by bits',
  (dtype) => {
    const of = (value) => tensor([1, value], { dtype });
    expect([of(0).equals(of(-0)), of(NaN).equals(of(NaN))]).toEqual([true, false]);
    expect([of(0).equals(of(-0), BITWISE), of(NaN).equals(of(NaN), BITWISE)]).toEqual([
      false,
      true,
    ]);
  },
);

test('one scale of many breaks equality', () => {
  const of = (scale) =>
    tensor([1, 2], { dtype: 'int8', quantization: { scale, zeroPoint: 0, axis: 0 } });
  expect([of([1, 2]).equals(of([1, 2])), of([1, 2]).equals(of([1, 3]))]).toEqual([true, false]);
});
