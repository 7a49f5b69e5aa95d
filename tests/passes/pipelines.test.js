import { expectClose, SUMMED } from '../support/close.js';
import { toTensors, withModel } from '../support/lanewise.js';
import { add, clip, hardSwish, relu, weightedLayers } from '../support/layers.js';
import { onnxModel } from '../support/onnx-model.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { testGraph } from '../support/passes.js';
import { seededRandom } from '../support/random.js';

const random = seededRandom(1);
const { conv } = weightedLayers(random);
const depthwise = (x, channels, attributes) =>
  conv(x, channels, channels, { group: channels, ...attributes });

function invertedResidual(x, attributes) {
  const wide = clip(conv(x, 8, 40, { size: 1 }), 0, 6);
  return conv(hardSwish(depthwise(wide, 40, attributes)), 40, 8, { size: 1 });
}

// The profile has one row for a pipeline.
describe('convolutions of a large image run together, a band at a time', () => {
  const feeds = { x: random.floats([2, 8, 75, 121]) };
  const together = { steps: ['Conv'] };
  testGraph('with a residual', feeds, { y: add(invertedResidual('x'), 'x') }, together);
  test.each([
    { strides: [2, 2] },
    { size: 5, strides: [3, 1] },
    { size: 1, strides: [4, 1] },
    { dilations: [3, 2] },
    { pads: [9, 0, 20, 2] },
  ])('through a window of %j', async (attributes) => {
    await expectRuns({ y: invertedResidual('x', attributes) }, [feeds]);
  });

  let long = 'x';
  for (let block = 0; block < 4; block++) long = invertedResidual(long);
  testGraph('eight at most', feeds, { y: long }, { steps: ['Conv', 'Conv'] });

  const shared = relu(conv('x', 8, 16, { size: 1 }));
  const outputs = { shared, y: conv(depthwise(shared, 16), 16, 1) };
  testGraph('but not past a value that is needed whole', feeds, outputs, {
    steps: ['Conv', 'Conv'],
  });
});

test('pipelines form and part as the image changes size', async () => {
  const images = [20, 130, 70, 20, 130].map((side) => ({ x: random.floats([1, 8, side, side]) }));
  await expectRuns({ y: add(invertedResidual(invertedResidual('x')), 'x') }, images);
});

async function expectRuns(outputs, runs) {
  const bytes = onnxModel({ x: { dtype: 'float32', shape: ['n', 8, 'h', 'w'] } }, outputs);
  await withModel(bytes, async (model) => {
    for (const feeds of runs) {
      expectClose(await model.run(toTensors(feeds)), await runOnnxRuntime(bytes, feeds), SUMMED);
    }
  });
}
