import { i32 } from '../support/arrays.js';
import { expectClose, SUMMED } from '../support/close.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { runOnnxRuntime } from '../support/onnx-references.js';
import { seededRandom } from '../support/random.js';
import { nodeModel, real, reals, testAgainstPeer, texts } from './peer.js';

const { floats } = seededRandom(41);
const GATES = { RNN: 1, GRU: 3, LSTM: 4 };

function layer(type, { units = 7, directions = 1, lengths = null }) {
  const span = GATES[type] * units;
  const state = () => floats([directions, 3, units]);
  const operands = [
    floats([5, 3, 4]),
    floats([directions, span, 4]),
    floats([directions, span, units], [-0.4, 0.4]),
    floats([directions, 2 * span]),
    lengths,
    state(),
  ];
  return type === 'LSTM' ? [...operands, state(), floats([directions, 3 * units])] : operands;
}

function check(type, attributes, { units = 7, lengths, operandCount } = {}) {
  const directions = attributes.direction === 'bidirectional' ? 2 : 1;
  const operands = layer(type, { units, directions, lengths }).slice(0, operandCount);
  const outputs = type === 'LSTM' ? 3 : 2;
  testAgainstPeer(type, operands, { hidden_size: units, ...attributes }, { outputs });
}

describe.each(Object.keys(GATES))('%s', (type) => {
  for (const direction of ['forward', 'reverse', 'bidirectional']) {
    check(type, { direction }, { units: 13 });
    check(type, { direction }, { lengths: i32([5, 2, 3]) });
  }
  check(type, {}, { units: 1, operandCount: 3 });
  check(type, { clip: real(0.5) });

  test('runs on an input whose rank is not declared', async () => {
    const operands = layer(type, {});
    const model = (declare) => nodeModel(type, operands, { hidden_size: 7 }, { declare });
    const { bytes, feeds } = model();
    const actual = await runLanewise(model(({ dtype }) => ({ dtype })).bytes, feeds);
    expectClose(actual, await runOnnxRuntime(bytes, feeds), SUMMED);
  });

  test('refuses a sequence longer than the input', () => {
    const { bytes, feeds } = nodeModel(type, layer(type, { lengths: i32([5, 6, 1]) }));
    return expectFailure(() => runLanewise(bytes, feeds), 'OUT_OF_RANGE', '6');
  });

  test('refuses weights that do not fit hidden_size', () => {
    const { bytes, feeds } = nodeModel(type, layer(type, {}), { hidden_size: 8 });
    return expectFailure(() => runLanewise(bytes, feeds), 'SHAPE_MISMATCH', 'weights');
  });
});

describe('variants', () => {
  check('GRU', { linear_before_reset: 1, direction: 'bidirectional' });
  check('LSTM', { input_forget: 1 });
  check('LSTM', {
    activations: texts(['HardSigmoid', 'Softsign', 'ScaledTanh']),
    activation_alpha: reals([0.3, 0.8]),
    activation_beta: reals([0.4, 1.5]),
  });
  check('GRU', {
    activations: texts(['Sigmoid', 'ThresholdedRelu']),
    activation_alpha: reals([0.1]),
  });
});
