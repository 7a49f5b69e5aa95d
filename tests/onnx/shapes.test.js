import { array, bool, counting, f32, i32, i64 } from '../support/arrays.js';
import { EXACT } from '../support/close.js';
import { operatorTester } from '../support/onnx-operator.js';

const check = operatorTester({ tolerance: EXACT });

describe('Constant', () => {
  const expectValue = (attributes, value) =>
    check('Constant', [], attributes, { expected: [value] });
  for (const value of [counting([2, 3]), i64(7), bool([1, 0]), f32([], [0, 2])])
    expectValue({ value }, value);
  expectValue({ value_float: 1.5 }, f32(1.5));
  expectValue({ value_floats: [1, -2.5] }, f32([1, -2.5]));
  expectValue({ value_int: -3 }, i64(-3));
  expectValue({ value_ints: [2n ** 62n, -1] }, i64([2n ** 62n, -1]));
});

describe('ConstantOfShape', () => {
  const options = { shapeFromData: true };
  for (const shape of [[5], [2, 3, 7], [3, 0], []])
    check('ConstantOfShape', [i64(shape)], {}, options);
  for (const value of [
    f32([-Infinity]),
    i64([-1]),
    i32([7]),
    bool([1]),
    array('uint8', [200]),
    array('float64', [0.1]),
  ]) {
    check('ConstantOfShape', [i64([3, 7])], { value }, options);
  }
});

describe('Range', () => {
  const options = { shapeFromData: true, tolerance: undefined };
  for (const dtype of ['float32', 'float64', 'int16', 'int32', 'int64']) {
    for (const bounds of [
      [0, 5, 1],
      [10, 3, -3],
      [-4, 5, 4],
      [3, 3, 1],
      [5, 1, 2],
    ]) {
      check(
        'Range',
        bounds.map((value) => array(dtype, value)),
        {},
        options,
      );
    }
  }
  check('Range', [f32(0.5), f32(2.1), f32(0.25)], {}, options);
  const big = 2n ** 60n;
  check(
    'Range',
    [i64(big), i64(big + 3n), i64(1)],
    {},
    { ...options, expected: [i64([big, big + 1n, big + 2n])] },
  );
});

describe('Shape and Size', () => {
  for (const shape of [[], [4], [2, 0, 3], [2, 3, 4, 5]]) {
    check('Shape', [counting(shape)]);
    check('Size', [counting(shape)]);
  }
  for (const range of [
    { start: 1 },
    { end: -1 },
    { start: -3, end: 3 },
    { start: -9, end: 9 },
    { start: 3, end: 1 },
  ]) {
    check('Shape', [counting([2, 3, 4, 5])], range);
  }
});

describe('Reshape', () => {
  for (const target of [
    [24],
    [4, 6],
    [-1],
    [2, -1, 2],
    [0, -1],
    [0, 0, 2, 2],
    [-1, 0],
    [1, 24, 1],
  ]) {
    check('Reshape', [counting([2, 3, 4]), i64(target)]);
  }
  check('Reshape', [counting([1, 1]), i64([])]);
  check('Reshape', [f32(3), i64([1, -1])]);
  check('Reshape', [counting([0, 4]), i64([-1, 2])]);
  check('Reshape', [counting([0, 3, 4]), i64([3, 4, 0])], { allowzero: 1 });
  check('Reshape', [counting([2, 6], 'int64'), i64([3, 4])], {}, { opset: 7 });
});

describe('Flatten', () => {
  for (const axis of [undefined, 0, 2, 4, -1, -4])
    check('Flatten', [counting([2, 3, 4, 5])], { axis });
  check('Flatten', [counting([2, 0, 3])], { axis: 2 });
  check('Flatten', [f32(1)], { axis: 0 });
});

/** Axes moved from an attribute to an operand in opset 13. */
function checkBothForms(type, x, axes) {
  check(type, [x], { axes }, { opset: 11 });
  check(type, [x, i64(axes)]);
}

describe('Squeeze', () => {
  const x = counting([1, 3, 1, 2, 1]);
  for (const axes of [[0], [-1], [4, 0], [0, 2, -1]]) checkBothForms('Squeeze', x, axes);
  checkBothForms('Squeeze', counting([1]), [0]);
  checkBothForms('Squeeze', counting([0, 1]), [1]);
  for (const opset of [11, 21]) check('Squeeze', [x], {}, { opset, fixedShapes: true });
});

describe('Unsqueeze', () => {
  for (const axes of [[0], [2], [-1], [3, 0], [-1, -4, 2]])
    checkBothForms('Unsqueeze', counting([3, 2]), axes);
  checkBothForms('Unsqueeze', i64(5), [0]);
  check('Unsqueeze', [counting([3]), i64(0)]);
});
