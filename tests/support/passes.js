import { mapValues } from './arrays.js';
import { expectClose, SUMMED } from './close.js';
import { symbolic } from './graph.js';
import { operatorsRun, runLanewise, toTensors, withModel } from './lanewise.js';
import { onnxModel } from './onnx-model.js';
import { runOnnxRuntime } from './onnx-references.js';

/** Leaves open the batch, and the image size or the sequence length, as exporters do. */
function declareDynamic(value, name) {
  const { dtype, shape } = symbolic(value, name);
  const fixedAxis = shape.length === 4 ? 1 : shape.length - 1;
  return {
    dtype,
    shape: shape.map((length, axis) => (axis === fixedAxis ? value.shape[axis] : length)),
  };
}

/**
 * Registers a test that a graph gives onnxruntime's result with the passes off, and with them on
 * under fixed and under dynamic shapes. Options:
 *
 * - `steps`: the operators that must be all that runs, in order, apart from transposes.
 * - `without`: operators that must not run.
 * - `transposes`: the most transposes that may run.
 * - `dynamicInputs`: input declarations, where the default leaves the wrong dimensions open.
 */
export function testGraph(title, feeds, outputs, options = {}) {
  const { opset, steps, without = [], transposes = Infinity, tolerance = SUMMED } = options;
  const { dynamicInputs = mapValues(feeds, declareDynamic) } = options;

  async function expectOptimised(model, expected) {
    expectClose(await model.run(toTensors(feeds)), expected, tolerance);

    const operators = await operatorsRun(model, feeds);
    const work = operators.filter((operator) => operator !== 'Transpose');
    if (steps) expect(work).toEqual(steps);
    for (const operator of without) expect(operators).not.toContain(operator);
    expect(operators.length - work.length).toBeLessThanOrEqual(transposes);
  }

  test(title, async () => {
    const fixed = onnxModel(feeds, outputs, { opset });
    const expected = await runOnnxRuntime(fixed, feeds);
    expectClose(await runLanewise(fixed, feeds, { optimize: false }), expected, tolerance);
    for (const bytes of [fixed, onnxModel(dynamicInputs, outputs, { opset })]) {
      await withModel(bytes, (model) => expectOptimised(model, expected));
    }
  });
}
