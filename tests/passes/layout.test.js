import { f32, i64 } from '../support/arrays.js';
import { op, opWithOutputs } from '../support/graph.js';
import { add, mul, relu, transpose, weightedLayers } from '../support/layers.js';
import { testGraph } from '../support/passes.js';
import { seededRandom } from '../support/random.js';

const random = seededRandom(3);
const { floats } = random;
const { conv, batchNorm } = weightedLayers(random);

// Channels, height and width agree, so a mix-up of axes shows in the values and not as an error.
const SIDE = 6;
const image = { x: floats([2, SIDE, SIDE, SIDE]) };
const layer = (x, from = SIDE) => conv(x, from, SIDE);

const HALVING = { kernel_shape: [2, 2], strides: [2, 2] };
const doubled = (x, mode) => op('Resize', [x, null, f32([1, 1, 2, 2])], { mode });

describe('channels stay last between convolutions', () => {
  const BETWEEN = {
    MaxPool: (x) => op('MaxPool', [x], HALVING),
    AveragePool: (x) => op('AveragePool', [x], HALVING),
    'nearest Resize': (x) => doubled(x, 'nearest'),
    'linear Resize': (x) => doubled(x, 'linear'),
    'Concat of rows': (x) => op('Concat', [x, relu(x)], { axis: -2 }),
    'reflecting Pad': (x) => op('Pad', [x, i64([0, 0, 1, 2, 0, 0, 0, 1])], { mode: 'reflect' }),
    PRelu: (x) => op('PRelu', [x, floats([SIDE, 1, 1])]),
    'batch norm after an activation': (x) => batchNorm(relu(x), SIDE),
    'squeeze and excite': (x) =>
      mul(x, op('Sigmoid', [conv(op('GlobalAveragePool', [x]), SIDE, SIDE, { size: 1 })])),
    'a mean over the image': (x) => mul(x, op('ReduceMean', [x, i64([2, 3])])),
    ConvTranspose: (x) => op('ConvTranspose', [x, floats([SIDE, SIDE, 2, 2])], { strides: [2, 2] }),
  };
  for (const [name, between] of Object.entries(BETWEEN)) {
    testGraph(`through ${name}`, image, { y: layer(between(layer('x'))) }, { transposes: 2 });
  }

  const skip = relu(layer('x'));
  const deep = doubled(layer(op('MaxPool', [skip], HALVING)), 'linear');
  const merged = layer(op('Concat', [skip, deep], { axis: 1 }), 2 * SIDE);
  testGraph('through a U-Net', image, { y: add(merged, skip) }, { transposes: 2 });

  const channelsLast = transpose(layer(relu(layer(transpose('x', [0, 3, 1, 2])))), [0, 2, 3, 1]);
  const dynamicInputs = { x: { dtype: 'float32', shape: ['batch', 'height', 'width', SIDE] } };
  testGraph(
    'and a channels-last model needs no transpose',
    image,
    { y: channelsLast },
    { transposes: 0, dynamicInputs },
  );
});

describe('axes keep their meaning after a convolution', () => {
  const features = layer('x');
  const split = (axis) => opWithOutputs(2, 'Split', [features, i64([2, 4])], { axis })[1];
  const USERS = {
    Softmax: (axis) => op('Softmax', [features], { axis }),
    ReduceSum: (axis) => op('ReduceSum', [features, i64([axis])]),
    'ReduceMax that drops it': (axis) => op('ReduceMax', [features, i64([axis])], { keepdims: 0 }),
    ArgMax: (axis) => op('ArgMax', [features], { axis }),
    CumSum: (axis) => op('CumSum', [features, i64(axis)]),
    Concat: (axis) => op('Concat', [features, 'x', floats(image.x.shape)], { axis }),
    Split: split,
    Slice: (axis) => op('Slice', [features, i64([1]), i64([5]), i64([axis]), i64([2])]),
    Gather: (axis) => op('Gather', [features, i64([1, 0, 1])], { axis }),
    Pad: (axis) => op('Pad', [features, i64([1, 2]), null, i64([axis])]),
    Resize: (axis) => op('Resize', [features, null, f32([2])], { axes: [axis] }),
    Flatten: (axis) => op('Flatten', [features], { axis }),
    Unsqueeze: (axis) => op('Unsqueeze', [features, i64([axis])]),
    LayerNormalization: (axis) =>
      op('LayerNormalization', [features, floats(image.x.shape.slice(axis))], { axis }),
    'a constant': (axis) => mul(relu(features), floats([SIDE, 1, 1].slice(0, 4 - axis))),
  };
  for (const [name, use] of Object.entries(USERS)) {
    testGraph(`in ${name}`, image, { channels: use(1), height: use(2), width: use(3) });
  }

  const reshape = (x, shape) => op('Reshape', [x, i64(shape)]);
  testGraph('in Shape', image, { y: op('Shape', [conv('x', SIDE, 5, { strides: [2, 1] })]) });
  testGraph('in MatMul', image, { y: op('MatMul', [features, floats([SIDE, 3])]) });
  testGraph('in DepthToSpace', image, {
    y: op('DepthToSpace', [conv('x', SIDE, 8)], { blocksize: 2, mode: 'CRD' }),
  });
  testGraph('in InstanceNormalization', image, {
    y: layer(op('InstanceNormalization', [features, floats([SIDE]), floats([SIDE])])),
  });
  testGraph('in a channel shuffle', image, {
    y: layer(
      reshape(transpose(reshape(features, [0, 2, 3, SIDE, SIDE]), [0, 2, 1, 3, 4]), image.x.shape),
    ),
  });
  testGraph(
    'in an operand of lower rank',
    { ...image, mask: floats([SIDE, SIDE]) },
    { y: layer(mul(features, 'mask')) },
  );
  testGraph('in an intermediate that is an output', image, { features, y: layer(features) });
});

describe('transposes', () => {
  const cube = { x: floats([4, 4, 4]) };
  const rotate = (x) => transpose(x, [1, 2, 0]);
  testGraph(
    'in a row become one',
    cube,
    { y: transpose(rotate('x'), [1, 0, 2]) },
    { transposes: 1 },
  );
  testGraph(
    'that undo each other vanish',
    cube,
    { y: relu(rotate(rotate(rotate('x')))) },
    { transposes: 0 },
  );
  testGraph('that differ stay apart', cube, { y: add(rotate('x'), transpose('x', [2, 0, 1])) });
});

// Reading an input that is not there passes in wasm. The fuzzers start from this model, and see it.
testGraph('transposes sink beside a node that has no inputs', image, {
  y: op('ConcatFromSequence', [op('SequenceInsert', [op('SequenceEmpty', []), layer('x')])], {
    axis: 0,
  }),
});
