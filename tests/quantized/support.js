import { array, f32, mapValues, valuesOf } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { op } from '../support/graph.js';
import { operatorsRun, toTensors, withModel } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';
import { runOnnxRuntime } from '../support/onnx-references.js';

export const RANGES = { uint8: [0, 255], int8: [-128, 127] };

/** A scale and a zero point, the latter counted from the middle of the type's range. */
export const encoding = (dtype, scale, offset = 0) => [
  f32(scale),
  array(dtype, RANGES[dtype][0] + 128 + offset),
];

export const quantize = (x, parameters, attributes) =>
  op('QuantizeLinear', [x, ...parameters], attributes);
export const dequantize = (x, parameters, attributes) =>
  op('DequantizeLinear', [x, ...parameters], attributes);

/** Bytes may round the other way where a float is within its last bits of a tie, but not often. */
function expectSameBytes(actual, expected) {
  expect([actual.dtype, actual.shape]).toEqual([expected.dtype, expected.shape]);
  const wanted = valuesOf(expected);
  const gaps = valuesOf(actual).map((value, index) => Math.abs(value - wanted[index]));
  expect(Math.max(...gaps)).toBeLessThanOrEqual(1);
  expect(gaps.filter(Boolean).length).toBeLessThanOrEqual(0.03 * gaps.length);
  expect(new Set(wanted).size).toBeGreaterThan(3);
}

const withOpenBatch = ({ dtype, shape }) => ({
  dtype,
  shape: shape.map((length, axis) => (axis === 0 && shape.length > 1 ? 'batch' : length)),
});

/**
 * Registers a test that `y` is what the reference makes it, with the passes off and on, and with
 * the batch fixed and open. `steps` is all that may run with the passes on, apart from transposes.
 */
export function testQuantized(title, feeds, y, options = {}) {
  const { steps, tolerance = SUMMED, reference = runOnnxRuntime, opset } = options;
  test(title, async () => {
    const fixed = onnxModel(feeds, { y }, { opset });
    const open = onnxModel(mapValues(feeds, withOpenBatch), { y }, { opset });
    const expected = await reference(fixed, feeds);
    const tensors = toTensors(feeds);
    for (const [bytes, optimize] of [
      [fixed, false],
      [fixed, true],
      [open, true],
    ]) {
      const check = async (model) => {
        const actual = await model.run(tensors);
        if (expected.y.dtype in RANGES) expectSameBytes(actual.y, expected.y);
        else expectClose(actual, expected, tolerance);
        if (!steps || !optimize) return;
        const ran = await operatorsRun(model, feeds);
        expect(ran.filter((operator) => operator !== 'Transpose')).toEqual(steps);
        expect(ran.length - steps.length).toBeLessThanOrEqual(2);
      };
      await withModel(bytes, check, { optimize });
    }
  });
}
