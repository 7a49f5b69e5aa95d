import { readFileSync } from 'node:fs';

import { ensureModel } from '../../scripts/models/files.ts';
import { fromRoot } from '../../scripts/paths.ts';
import { f32 } from '../support/arrays.js';
import { EXAMPLE } from '../support/example.js';
import { op } from '../support/graph.js';
import { onnxModel } from '../support/onnx-model.js';
import { COUNTER } from '../support/stateful-model.js';
import { lanewise, reportOf, saved } from './support.js';

const example = saved('example.onnx', EXAMPLE);
const counter = saved('counter.tflite', COUNTER);
const refused = saved(
  'refused.onnx',
  onnxModel({ x: f32([1, 2]) }, { y: op('my.Blur', [op('Abs', [op('Abs', ['x'])])]) }),
);
const page = saved('page.onnx', '<!doctype html>');

describe('inspect', () => {
  test('shows the size, inputs, outputs and operators', () => {
    const stdout = `example.onnx: ONNX, ${EXAMPLE.length} bytes

Inputs
  features  float32  [batch, 3]
  offset    float32  [2]

Outputs
  scores  float32  [batch, 2]

Operators (2 in all)
  1  MatMul
  1  Add

Lanewise loads it.
`;
    expect(lanewise('inspect', example)).toEqual({ status: 0, stdout, stderr: '' });
  });

  test('shows each signature', () => {
    expect(lanewise('inspect', counter).stdout).toContain('Inputs of "count"\n  index  int32  [1]');
    const inputs = [{ name: 'index', dtype: 'int32', shape: [1] }];
    expect(reportOf('inspect', counter)).toMatchObject({
      format: 'tflite',
      bytes: COUNTER.length,
      inputs,
      signatures: { count: { inputs } },
    });
  });

  test('shows a refused model, and why it is refused', () => {
    const { status, stdout } = lanewise('inspect', refused);
    expect(status).toBe(1);
    expect(stdout).toContain('x  float32  [2]');
    expect(stdout).toContain('2  Abs\n  1  my.Blur  NOT SUPPORTED');
    expect(stdout).toMatch(/cannot load it: .*my\.Blur.*\(UNSUPPORTED\)/);
  });

  test('tells of a refusal that no operator explains', () => {
    const future = onnxModel({ x: f32([1]) }, { y: op('Abs', ['x']) }, { opset: 99 });
    const { status, stdout } = lanewise('inspect', saved('future.onnx', future), '--json');
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      operators: [{ name: 'Abs', count: 1, supported: true }],
      error: { code: 'UNSUPPORTED', message: expect.stringContaining('operator set 99') },
    });
  });
});

describe('bench', () => {
  test('times a real model, and accounts for its work by node and by operator', async () => {
    const model = await ensureModel('minilm-int8');
    const report = reportOf(
      'bench',
      model,
      '--dim',
      'sequence_length=8',
      '--runs',
      '3',
      '--threads',
      '1',
    );
    const { inputs, milliseconds, steps, operators } = report;
    const total = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

    expect(report).toMatchObject({ runs: 3, runtime: { threads: 1 } });
    expect(inputs.map(({ shape }) => shape)).toEqual(Array(3).fill([1, 8]));
    expect(Object.keys(milliseconds)).toEqual(['start', 'load', 'first', 'median', 'fastest']);
    expect(Math.min(...Object.values(milliseconds))).toBeGreaterThan(0);
    expect(milliseconds.fastest).toBeLessThanOrEqual(milliseconds.median);
    // Six layers, each with four 384x384 matrices and two of 384x1536, for eight tokens.
    expect(total(steps, 'flops') / (6 * 12 * 384 * 384 * 8 * 2)).toBeCloseTo(1, 1);
    expect(total(operators, 'steps')).toBe(steps.length);
    expect(total(operators, 'milliseconds')).toBeCloseTo(total(steps, 'milliseconds'), 6);
    expect(total(operators, 'share')).toBeCloseTo(1, 6);
  });

  test('shows the same as text', () => {
    const { status, stdout } = lanewise('bench', example, '--shape', 'features=5x3', '--runs', '2');
    expect(status).toBe(0);
    expect(stdout).toContain('features  float32  [5, 3]');
    expect(stdout).toMatch(/Loading the model +[\d.]+ ms\n.*\n +Median of 2 +[\d.]+ ms/);
    expect(stdout).toMatch(/By node .*\n(.*\n)*.* ms .*\[5, 2\] +node_/);
  });

  test('feeds the value that it is given, and says what it fed when the run fails', () => {
    const { status, stderr } = lanewise(
      'bench',
      counter,
      '--signature',
      'count',
      '--fill',
      'index=7',
    );
    expect(status).toBe(1);
    expect(stderr).toMatch(/7.*It was fed index \[1\].*\(OUT_OF_RANGE\)/);
  });
});

describe('usage', () => {
  test.each([
    [[], 'COMMAND'],
    [['inspect'], 'inspect'],
    [['bench'], 'bench'],
  ])('%j has help', (command, word) => {
    const stdout = expect.stringMatching(`^Usage: lanewise ${word} MODEL`);
    expect(lanewise(...command, '--help')).toEqual({ status: 0, stdout, stderr: '' });
  });

  test('it knows its version', () => {
    const { version } = JSON.parse(readFileSync(fromRoot('package.json'), 'utf8'));
    expect(lanewise('--version').stdout).toBe(`${version}\n`);
  });

  test.each([
    [[], 2, 'expected the command "inspect" or "bench"'],
    [['constructor'], 2, 'got "constructor"'],
    [['inspect'], 2, 'expected one model, got 0'],
    [['inspect', example, '--fast'], 2, "Unknown option '--fast'"],
    [['bench', example, '--runs', '0'], 2, '--runs: expected a whole number of 1 or more'],
    [['bench', example, '--dim', 'batch'], 2, 'expected NAME=VALUE'],
    [['bench', example, '--dim', 'rows=2'], 2, 'the model has no "rows"; it has only "batch"'],
    [['bench', example, '--fill', 'offset=much'], 2, 'expected a number'],
    [['bench', example, '--signature', 'encode'], 2, 'the model has no "encode"; it has none'],
    [['bench', example, '--shape', 'offset=3'], 1, 'INVALID_INPUT'],
    [['bench', example, '--dim', 'batch=2000000000'], 1, 'LIMIT_EXCEEDED'],
    [['bench', refused], 1, 'my.Blur'],
    [['inspect', 'missing.onnx'], 1, 'could not load missing.onnx'],
    [['inspect', page], 1, 'an HTML page'],
  ])('%j exits with %d', (args, status, message) => {
    const stderr = expect.stringContaining(message);
    expect(lanewise(...args)).toEqual({ status, stdout: '', stderr });
  });

  test('with --json a failure is JSON too', () => {
    const { error } = JSON.parse(lanewise('bench', page, '--json').stdout);
    expect(error).toEqual({ code: 'INVALID_MODEL', message: expect.stringContaining('HTML') });
  });
});

describe('control characters', () => {
  const NAME = 'a\x1b]0;title\x07\r\n\x7f\x9b2J\u061c\u200f\u202e\u2066\u2028\u{e0041}z';
  const x = { dtype: 'float32', shape: [NAME] };
  const valid = saved('valid.onnx', onnxModel({ [NAME]: x }, { [`${NAME}!`]: op('Exp', [NAME]) }));
  const unknown = saved('unknown.onnx', onnxModel({ x }, { y: op(NAME, ['x']) }));

  test.each([
    ['inputs, outputs and dimensions', ['inspect', valid]],
    ['operators', ['inspect', unknown]],
    ['nodes', ['bench', valid, '--runs', '1']],
    ["the library's errors", ['bench', unknown]],
    ['usage errors', ['bench', valid, '--dim', 'other=1']],
    ['paths', ['inspect', NAME]],
  ])('in %s do not reach the terminal', (_, args) => {
    for (const format of [[], ['--json']]) {
      const { stdout, stderr } = lanewise(...args, ...format);
      expect(stdout + stderr).toMatch(/^[ -~\n]*$/);
      expect(stdout + stderr).toMatch(/a\\u001b\]0;title.*\\u009b2J.*\\u202e.*z/);
    }
  });

  test('survive in JSON', () => {
    expect(reportOf('inspect', valid).inputs).toEqual([{ name: NAME, ...x }]);
  });
});
