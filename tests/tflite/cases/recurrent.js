import { array, sequence } from '../../support/arrays.js';
import { SUMMED } from '../../support/close.js';
import { singleNode } from '../../support/operator-cases.js';
import { seededRandom } from '../../support/random.js';
import { testGraph } from '../../support/tflite-operator.js';

const { floats, typed } = seededRandom(9);

const [BATCH, STEPS, FEATURES, AUXILIARY, UNITS, PROJECTED] = [2, 4, 5, 5, 7, 3];
const RUNS = 10;

const variable = (...shape) => ({ ...floats(shape), isVariable: true });
const absent = (count) => sequence(count, () => null);
const sequenceShape = (timeMajor, width) =>
  timeMajor ? [STEPS, BATCH, width] : [BATCH, STEPS, width];

/** Feeds the first operand afresh in each run, while the state carries over. */
function check(type, variant, operands, attributes, options = {}) {
  const { outputs = 1, draw = ({ shape }) => floats(shape), tolerance = SUMMED } = options;
  const { graph } = singleNode({ type, operands, attributes, outputs }, (index) => index === 0);
  const steps = sequence(RUNS, () => ({ feeds: { x0: draw(operands[0]) } }));
  testGraph(`${type} ${JSON.stringify(variant)}`, graph, steps, { tolerance });
}

const rnn = () => [
  floats([UNITS, FEATURES]),
  floats([UNITS, UNITS], [-0.3, 0.3]),
  floats([UNITS]),
  variable(BATCH, UNITS),
];

describe('simple cells', () => {
  for (const activation of ['NONE', 'RELU', 'RELU6', 'RELU_N1_TO_1', 'TANH']) {
    check('RNN', activation, [floats([BATCH, FEATURES]), ...rnn()], { activation });
  }
  for (const timeMajor of [false, true]) {
    const x = floats(sequenceShape(timeMajor, FEATURES));
    const options = { timeMajor, activation: 'TANH' };
    check('UNIDIRECTIONAL_SEQUENCE_RNN', options, [x, ...rnn()], options);

    const second = floats(sequenceShape(timeMajor, AUXILIARY));
    const weights = sequence(2, () => floats([UNITS, AUXILIARY]));
    for (const [variant, mergeOutputs, auxiliary] of [
      ['merged', true, absent(3)],
      ['with a second input', false, [second, ...weights]],
      // With the batch first, LiteRT gives the first input to both directions.
      ...(timeMajor ? [['with an input for each direction', false, [second, ...absent(2)]]] : []),
    ]) {
      check(
        'BIDIRECTIONAL_SEQUENCE_RNN',
        [variant, options],
        [x, ...rnn(), ...rnn(), ...auxiliary],
        { ...options, mergeOutputs },
        { outputs: mergeOutputs ? 1 : 2 },
      );
    }
  }
});

function lstm({ coupled, peepholes, projects, normalises }) {
  const width = projects ? PROJECTED : UNITS;
  const gates = (count, ...shape) =>
    sequence(count, (gate) => (coupled && gate === 0 ? null : floats(shape)));
  return {
    gates,
    weights: [
      ...gates(4, UNITS, FEATURES),
      ...gates(4, UNITS, width),
      ...(peepholes ? gates(3, UNITS) : absent(3)),
      ...gates(4, UNITS),
      ...(projects ? [floats([width, UNITS]), floats([width])] : absent(2)),
    ],
    state: [variable(BATCH, width), variable(BATCH, UNITS)],
    norms: normalises ? gates(4, UNITS) : absent(4),
  };
}

describe('LSTM cells', () => {
  for (const variant of [
    {},
    { timeMajor: true, cellClip: 0.4, activation: 'RELU6' },
    { coupled: true, peepholes: true },
    { projects: true, projectionClip: 0.5, peepholes: true },
    { normalises: true, coupled: true, timeMajor: true },
  ]) {
    const options = { activation: 'TANH', timeMajor: false, ...variant };
    const x = floats(sequenceShape(options.timeMajor, FEATURES));
    const { weights, state, norms, gates } = lstm(variant);
    const rest = [...weights, ...state, ...norms];
    check('LSTM', variant, [floats([BATCH, FEATURES]), ...rest], options);
    check('UNIDIRECTIONAL_SEQUENCE_LSTM', variant, [x, ...rest], options);

    const backward = lstm(variant);
    // With the batch first, LiteRT's merged form keeps only the first sequence's state apart.
    const mergeOutputs = options.timeMajor;
    const auxiliary = variant.peepholes
      ? [floats(x.shape), ...gates(4, UNITS, AUXILIARY), ...gates(4, UNITS, AUXILIARY)]
      : absent(9);
    check(
      'BIDIRECTIONAL_SEQUENCE_LSTM',
      variant,
      [x, ...weights, ...backward.weights, ...state, ...backward.state, ...auxiliary],
      { ...options, mergeOutputs },
      { outputs: mergeOutputs ? 1 : 2 },
    );
  }
});

describe('a quantised LSTM', () => {
  const scaled = (value, scale, zeroPoint = 0) => ({
    ...value,
    quantization: { scale: [scale], zeroPoint: [zeroPoint] },
  });
  const [inputScale, weightScale, hiddenScale] = [1 / 128, 1 / 256, 1 / 128];
  const bytes = (...shape) => typed('int8', shape, [-127, 127]);
  const state = (dtype) => ({ dtype, shape: [BATCH, UNITS], data: [], isVariable: true });
  const hidden = scaled(state('int8'), hiddenScale, -3);
  const operands = ({ cellBits = 12, timeMajor = false, coupled = false }) => {
    const gates = (draw) => sequence(4, (gate) => (coupled && gate === 0 ? null : draw(gate)));
    const scaleOf = (gate) => weightScale * 1.7 ** gate;
    return [
      scaled(bytes(...sequenceShape(timeMajor, FEATURES)), inputScale, 5),
      ...gates((gate) => scaled(bytes(UNITS, FEATURES), scaleOf(gate))),
      ...gates((gate) => scaled(bytes(UNITS, UNITS), scaleOf(3 - gate))),
      ...absent(3),
      ...gates((gate) =>
        scaled(typed('int32', [UNITS], [-9999, 9999]), inputScale * scaleOf(gate)),
      ),
      ...absent(2),
      hidden,
      scaled(state('int16'), 2 ** -cellBits),
      ...absent(4),
    ];
  };
  const { quantization } = hidden;
  const attributes = {
    activation: 'TANH',
    cellClip: 10,
    results: [{ quantization }],
    intermediates: [
      ...sequence(4, () => array('float32', [])),
      { ...array('int8', []), quantization },
    ],
  };
  for (const [variant, steps] of [
    [{}, 0],
    [{ cellBits: 9, timeMajor: true, cellClip: 0.7 }, 0],
    [{ cellBits: 15, cellClip: 0 }, 0],
    // This one is computed in floats.
    [{ coupled: true }, 1],
  ]) {
    check(
      'UNIDIRECTIONAL_SEQUENCE_LSTM',
      ['int8', variant],
      operands(variant),
      { ...attributes, ...variant },
      {
        draw: ({ shape }) => bytes(...shape),
        tolerance: { steps },
      },
    );
  }
});

describe('SVDF', () => {
  const MEMORY = 4;
  for (const [rank, activation, bias] of [
    [1, 'NONE', null],
    [2, 'RELU', floats([UNITS])],
  ]) {
    const filters = rank * UNITS;
    const weights = [floats([filters, FEATURES]), floats([filters, MEMORY])];
    const operands = [
      floats([BATCH, FEATURES]),
      ...weights,
      bias,
      variable(BATCH, filters * MEMORY),
    ];
    check('SVDF', { rank, activation }, operands, { rank, activation });
  }
});
