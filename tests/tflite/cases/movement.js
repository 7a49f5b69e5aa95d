import { array, counting, i32, i64, sequence } from '../../support/arrays.js';
import { EXACT } from '../../support/close.js';
import { seededRandom } from '../../support/random.js';
import { operatorTester } from '../../support/tflite-operator.js';

const { typed, integer, integers, permutation } = seededRandom(5);
const check = operatorTester({ tolerance: EXACT });

describe.each(['float32', 'int32'])('on %s', (dtype) => {
  const data = (...shape) => counting(shape, dtype);
  const distinct = (shape) => typed(dtype, shape, [-999, 999]);

  describe('RESHAPE', () => {
    for (const target of [[24], [4, -1], [1, 2, 3, 4]]) {
      check('RESHAPE', [data(2, 3, 4), i32(target)], { omitOptions: true });
      check('RESHAPE', [data(2, 3, 4)], { newShape: target });
    }
    check('RESHAPE', [data(2, 3, 4), i32([6, 4])], { newShape: [24] });
    check('RESHAPE', [data(1, 1), i32([])], { omitOptions: true });
    check('RESHAPE', [data(2, 0), i32([0, 5])], { omitOptions: true });
  });

  describe('SQUEEZE, EXPAND_DIMS and SHAPE', () => {
    for (const squeezeDims of [[0], [2, -1]])
      check('SQUEEZE', [data(1, 3, 1, 2, 1)], { squeezeDims });
    check('SQUEEZE', [data(1, 3, 1, 2)], {}, { fixedShapes: true });
    for (const axis of [0, 1, 2, -1, -3, [1]]) check('EXPAND_DIMS', [data(2, 3), i32(axis)]);
    for (const shape of [[], [2, 3, 4]]) {
      for (const outType of ['int32', 'int64'])
        check('SHAPE', [data(...shape)], { dtype: outType });
    }
  });

  describe('TRANSPOSE', () => {
    for (const rank of [1, 2, 3, 3, 4, 4, 5])
      check('TRANSPOSE', [data(...integers(rank, 1, 6)), i32(permutation(rank))]);
    check('TRANSPOSE', [data(2, 3, 4), i32([-1, 0, 1])]);
  });

  describe('CONCATENATION, PACK, UNPACK and SPLIT', () => {
    const shape = [2, 4, 3, 6];
    for (const axis of [0, 1, 3, -1, -3]) {
      const parts = sequence(integer(1, 4), () => distinct(shape.with(axis, integer(1, 9))));
      check('CONCATENATION', parts, { axis });
      check(
        'PACK',
        sequence(3, () => distinct(shape)),
        { axis, valuesCount: 3 },
      );
      check('UNPACK', [data(...shape)], { axis, num: shape.at(axis) }, { outputs: shape.at(axis) });
      check('SPLIT', [i32(axis), data(...shape)], { numSplits: 2 }, { outputs: 2 });
    }
    check('PACK', [distinct([]), distinct([])], { valuesCount: 2 });
    check('PACK', [distinct([3])], { axis: 1, valuesCount: 1 });
    check('UNPACK', [data(3)], { num: 3 }, { outputs: 3 });
  });

  describe('SLICE', () => {
    const x = data(3, 4, 5);
    check('SLICE', [x, i32([1, 0, 2]), i32([2, 4, 1])]);
    check('SLICE', [x, i32([0, 1, 3]), i32([-1, 2, -1])]);
    check('SLICE', [x, i64([2, 3, 0]), i64([1, -1, 5])]);
    check('SLICE', [x, i32([1, 1, 1]), i32([1, 0, 2])]);
  });

  describe('STRIDED_SLICE', () => {
    const slice = (begin, end, strides, masks) =>
      check('STRIDED_SLICE', [data(4, 5, 6), i32(begin), i32(end), i32(strides)], masks);
    slice([1, 0, 2], [3, 5, 6], [1, 2, 3]);
    slice([-3, -99, 1], [-1, 99, -2], [1, 1, 1]);
    slice([3, -1, 99], [0, -99, 2], [-1, -2, -1]);
    slice([2, 0, 0], [1, 5, 6], [1, 1, 1]);
    slice([1], [3], [1]);
    slice([1, 1, 1], [3, 3, 3], [1, 1, 1], { beginMask: 0b101, endMask: 0b110 });
    slice([0, 0, 0], [0, 0, 0], [-1, 1, -2], { beginMask: 0b111, endMask: 0b111 });
    slice([1, 0, 2], [2, 5, 3], [1, 1, 1], { shrinkAxisMask: 0b101 });
    slice([0, -1, 0], [0, 0, 0], [1, 1, 1], {
      beginMask: 0b101,
      endMask: 0b101,
      shrinkAxisMask: 0b010,
    });
    slice([0, 1], [0, 4], [1, 2], { ellipsisMask: 0b01 });
    slice([1, 0, 2], [2, 0, 3], [1, 1, 1], { ellipsisMask: 0b010, shrinkAxisMask: 0b100 });
    slice([1, 0, 1], [3, 0, 4], [1, 1, 1], { newAxisMask: 0b010 });
    slice([0, 0], [0, 0], [1, 1], { ellipsisMask: 0b01, newAxisMask: 0b10 });
    slice([1, 2, 3], [2, 2, 1], [1, 1, 1], { offset: true });
    check('STRIDED_SLICE', [data(4), i32([2]), i32([3]), i32([1])], { shrinkAxisMask: 1 });
  });

  describe('GATHER', () => {
    for (const axis of [0, 1, -1]) {
      for (const shape of [[], [5], [2, 3]])
        check('GATHER', [data(4, 5, 6), typed('int32', shape, [0, 3])], { axis });
    }
    check('GATHER', [data(4, 5), i64([3, 0])]);
    for (const [axis, batchDims] of [
      [1, 1],
      [2, 1],
      [1, -1],
    ]) {
      check('GATHER', [data(2, 5, 6), typed('int32', [2, 3], [0, 4])], { axis, batchDims });
    }
  });

  describe('PAD, PADV2 and MIRROR_PAD', () => {
    for (const rank of [1, 2, 3, 4]) {
      const operands = [data(...integers(rank, 3, 5)), typed('int32', [rank, 2], [0, 2])];
      check('PAD', operands);
      check('PADV2', [...operands, array(dtype, rank % 2 ? -7 : [-7])]);
      for (const mode of ['REFLECT', 'SYMMETRIC']) check('MIRROR_PAD', operands, { mode });
    }
    check('PAD', [data(1, 3, 4, 5), i64([0, 0, 0, 0, 0, 0, 0, 11], [4, 2])]);
    check('MIRROR_PAD', [data(3), i32([3, 3], [1, 2])], { mode: 'SYMMETRIC' });
  });

  describe('DEPTH_TO_SPACE and SPACE_TO_DEPTH', () => {
    for (const [blockSize, channels] of [
      [2, 1],
      [2, 5],
      [3, 2],
    ]) {
      check('DEPTH_TO_SPACE', [data(2, 3, 4, channels * blockSize ** 2)], { blockSize });
      check('SPACE_TO_DEPTH', [data(2, 2 * blockSize, 3 * blockSize, channels)], { blockSize });
    }
  });

  describe('SPLIT_V', () => {
    const split = (sizes, axis) =>
      check('SPLIT_V', [data(4, 6), i32(sizes), i32(axis)], { numSplits: 3 }, { outputs: 3 });
    split([1, 0, 3], 0);
    split([2, -1, 1], -1);
  });

  describe('tensors made from a shape', () => {
    check('FILL', [i32([2, 3]), array(dtype, 7)]);
    check('FILL', [i64([0, 3]), array(dtype, 7)]);
    check('ZEROS_LIKE', [data(2, 3)]);
    check('RANK', [data(2, 3, 1)], { dtype: 'int32' });
    check('BROADCAST_TO', [data(3, 1), i32([2, 3, 4])]);
    check('TILE', [data(2, 3), i32([2, 3])]);
    for (const bounds of [
      [2, 11, 3],
      [5, -2, -2],
    ]) {
      const operands = bounds.map((bound) => array(dtype, bound));
      check('RANGE', operands, {}, { shapesKnown: false });
    }
  });

  describe('REVERSE_V2 and REVERSE_SEQUENCE', () => {
    for (const axes of [[0], [-1], [1, 2]]) check('REVERSE_V2', [data(2, 3, 4), i32(axes)]);
    check('REVERSE_SEQUENCE', [data(3, 4, 2), i32([4, 1, 3])], { sequenceAxis: 1, batchAxis: 0 });
    check('REVERSE_SEQUENCE', [data(4, 2, 3), i64([2, 0, 3])], { sequenceAxis: 0, batchAxis: 2 });
  });

  describe('SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND', () => {
    const margins = i32([1, 0, 2, 1], [2, 2]);
    check('SPACE_TO_BATCH_ND', [data(2, 5, 6, 3), i32([2, 3]), margins]);
    check('SPACE_TO_BATCH_ND', [data(2, 5, 3), i32([4]), i32([1, 2], [1, 2])]);
    check('BATCH_TO_SPACE_ND', [data(12, 3, 3, 2), i32([2, 3]), margins]);
    check('BATCH_TO_SPACE_ND', [data(8, 2, 3), i32([4]), i32([1, 2], [1, 2])]);
  });

  describe('DILATE and STABLEHLO_PAD', () => {
    const fill = array(dtype, -7);
    check('DILATE', [data(2, 3, 4), i32([3, 1, 2]), fill]);
    check('STABLEHLO_PAD', [data(3, 4), fill], { before: [1, 0], after: [2, 1], between: [0, 2] });
    check('STABLEHLO_PAD', [data(3, 4), fill], {
      before: [-1, 2],
      after: [0, -2],
      between: [1, 1],
    });
  });
});

describe('BROADCAST_ARGS', () => {
  check('BROADCAST_ARGS', [i32([2, 1, 4]), i32([3, 1])]);
  check('BROADCAST_ARGS', [i64([1]), i64([5, 0])]);
});

describe('strings', () => {
  const words = array('string', ['one', '', 'thrée', 'four', 'five', 'six'], [2, 3]);
  check('GATHER', [{ ...words, shape: [6] }, i32([2, 1, 5])]);
  check('TILE', [words, i32([2, 1])]);
  check('SLICE', [words, i32([0, 1]), i32([2, 2])]);
});
