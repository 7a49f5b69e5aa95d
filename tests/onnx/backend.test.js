// ONNX's own node tests, read from the `onnx` package in the Python environment.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { BinaryReader } from '@bufbuild/protobuf/wire';
import { loadModel } from 'lanewise';

import { mapValues } from '../support/arrays.js';
import { expectClose } from '../support/close.js';
import { expectFailure, toTensor, withModel } from '../support/lanewise.js';
import { decodeOnnx, decodeTensor } from '../support/onnx-model.js';
import { PYTHON } from '../support/python.js';

const REFUSED = JSON.parse(readFileSync(new URL('refused.json', import.meta.url), 'utf8'));
// What these expect comes from NumPy's random stream. random.test.js covers their operators.
const NEEDS_NUMPY = /^test_bernoulli|^test_training_dropout(?!_zero_ratio)/;

// Where the true value is 0, these record 1.9e-7 of float32 rounding noise. ONNX holds its own
// reference runtime to 1e-6 on them (in test_backend_reference.py), and so does this file. They are
// also checked against the definition, to the usual tolerance.
const NOISY = ['test_dft_inverse', 'test_dft_inverse_opset19'];

// The tolerances of ONNX's test runner.
const TOLERANCE = { relative: 1e-3, absolute: 1e-7 };
const NOISY_TOLERANCE = { ...TOLERANCE, absolute: 1e-6 };
const BFLOAT16_TOLERANCE = { ...TOLERANCE, relative: 2 ** -6 };

const SCRIPT = 'import importlib.util as util; print(util.find_spec("onnx").origin, end="")';
const PACKAGE_FILE = execFileSync(PYTHON, ['-c', SCRIPT], { encoding: 'utf8' });
const ROOT = join(PACKAGE_FILE, '../backend/test/data/node');
const NAMES = readdirSync(ROOT).filter((name) => !NEEDS_NUMPY.test(name));

const readModel = (name) => readFileSync(join(ROOT, name, 'model.onnx'));

/** The tensors or sequences inside a SequenceProto or an OptionalProto, which number them alike. */
function decodeItems(bytes, type) {
  const itemFields = [3, 5];
  const items = [];
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
    const [field, wireType] = reader.tag();
    if (itemFields.includes(field)) items.push(decodeValue(reader.bytes(), type));
    else reader.skip(wireType);
  }
  return items;
}

function decodeValue(bytes, { value: type }) {
  if (type.case === 'tensorType') return decodeTensor(bytes);
  const items = decodeItems(bytes, type.value.elemType);
  return type.case === 'sequenceType' ? items : (items[0] ?? null);
}

function readValues(name, ports, prefix) {
  const read = (index) => readFileSync(join(ROOT, name, `test_data_set_0/${prefix}_${index}.pb`));
  return Object.fromEntries(ports.map((port, at) => [port.name, decodeValue(read(at), port.type)]));
}

function toFeed(value) {
  if (Array.isArray(value)) return value.map(toFeed);
  return value && toTensor(value);
}

function expectValue(name, actual, expected, usual) {
  if (expected === null) return expect(actual).toBeNull();
  if (Array.isArray(expected)) {
    expect(actual).toHaveLength(expected.length);
    return expected.forEach((item, at) => expectValue(`${name}[${at}]`, actual[at], item, usual));
  }
  const tolerance = expected.dtype === 'bfloat16' ? BFLOAT16_TOLERANCE : usual;
  return expectClose({ [name]: actual }, { [name]: expected }, tolerance);
}

async function expectRight(name, expectedFor) {
  const tolerance = NOISY.includes(name) && !expectedFor ? NOISY_TOLERANCE : TOLERANCE;
  const bytes = readModel(name);
  const { graph } = decodeOnnx(bytes);
  const inputs = readValues(name, graph.input, 'input');
  const feeds = mapValues(inputs, toFeed);
  const expected = expectedFor?.(inputs) ?? readValues(name, graph.output, 'output');
  for (const optimize of [true, false]) {
    const actual = await withModel(bytes, (model) => model.run(feeds), { optimize });
    expect(Object.keys(actual)).toEqual(Object.keys(expected));
    for (const [output, value] of Object.entries(expected)) {
      expectValue(`${output}, optimize: ${optimize}`, actual[output], value, tolerance);
    }
  }
}

/** Along the second axis of [1, length, columns, 2]. */
function inverseDft({ x: { shape, data } }) {
  const [, length, columns] = shape;
  const result = new Float64Array(data.length);
  for (let at = 0; at < data.length; at += 2) {
    const [bin, column] = [Math.floor(at / 2 / columns), (at / 2) % columns];
    for (let sample = 0; sample < length; sample++) {
      const angle = (2 * Math.PI * bin * sample) / length;
      const [real, imaginary] = data.subarray(2 * (sample * columns + column));
      result[at] += (real * Math.cos(angle) - imaginary * Math.sin(angle)) / length;
      result[at + 1] += (real * Math.sin(angle) + imaginary * Math.cos(angle)) / length;
    }
  }
  return { y: { dtype: 'float32', shape, data: Float32Array.from(result) } };
}

const EXCEPTIONS = REFUSED.flatMap(({ cases }) => cases);
const RIGHT = NAMES.filter((name) => !EXCEPTIONS.includes(name));

test('at least 1,720 of the 1,755 cases must be right', () => {
  expect(NAMES).toHaveLength(1755);
  expect(RIGHT.length).toBeGreaterThanOrEqual(1720);
});

describe('is right, with the passes on and off', () => {
  for (const name of RIGHT) test(name, () => expectRight(name));
});

test.each(NOISY)('%s agrees with the definition', (name) => expectRight(name, inverseDft));

describe('is refused by name', () => {
  for (const { operators, cases } of REFUSED) {
    for (const name of cases) {
      test(name, () =>
        expectFailure(() => loadModel(readModel(name)), 'UNSUPPORTED', ...operators),
      );
    }
  }
});
