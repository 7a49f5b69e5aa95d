import { create, toBinary } from '@bufbuild/protobuf';
import { jest } from '@jest/globals';
import * as lanewise from 'lanewise';
import entry, { env, InferenceSession, Tensor } from 'lanewise/onnxruntime';
import { ModelProtoSchema, StringStringEntryProtoSchema, TensorProto_DataLocation } from 'onnx-buf';
import { Tensor as CommonTensor } from 'onnxruntime-web';

import { f32 } from '../support/arrays.js';
import { buildGraph, op } from '../support/graph.js';
import { expectFailure } from '../support/lanewise.js';
import { decodeOnnx, encodeOnnx, onnxModel } from '../support/onnx-model.js';
import { expectBothFail, expectSame, seen } from './both.js';

const vector = (length) => ({ dtype: 'float32', shape: [length] });

/** Appends `token` to `past`, as a decoder does to its cache. */
const STEP = encodeOnnx(
  buildGraph(
    { past: vector('length'), token: vector(1) },
    { present: op('Concat', ['past', 'token'], { axis: 0 }), negated: op('Neg', ['token']) },
  ),
  { annotations: { present: vector('longer'), negated: vector(1) } },
);

const stepFeeds = (ort, past = [1, 2]) => ({
  past: new ort.Tensor('float32', past),
  token: new ort.Tensor('float32', [3]),
});

const seenAll = (results) => Object.entries(results).map(([name, one]) => [name, seen(one)]);

/** A program that makes a session of STEP, and runs it with the arguments that it is told. */
const running = (argumentsFor) => async (ort) => {
  const session = await ort.InferenceSession.create(STEP);
  return seenAll(await session.run(...argumentsFor(ort)));
};

describe('create', () => {
  const padded = Uint8Array.of(9, 9, ...STEP, 9);
  const tuning = {
    executionProviders: ['wasm'],
    graphOptimizationLevel: 'basic',
    intraOpNumThreads: 1,
    enableMemPattern: false,
    preferredOutputLocation: 'cpu',
    extra: { session: { disable_prepacking: '1', set_denormal_as_zero: '0' } },
    somethingNew: true,
  };

  test.each([
    ['bytes', STEP],
    ['a buffer', STEP.slice().buffer],
    ['the end of a buffer', padded.slice(0, -1).buffer, 2],
    ['part of a buffer', padded.buffer, 2, STEP.length, {}],
    ['options that only tune', STEP, tuning],
  ])('takes %s', (_, ...args) =>
    expectSame(async (ort) => {
      const session = await ort.InferenceSession.create(...args);
      return seenAll(await session.run(stepFeeds(ort)));
    }),
  );

  test.each([
    ['INVALID_ARGUMENT', 'do not fit', padded.buffer, 2, padded.length],
    ['INVALID_ARGUMENT', 'do not fit', padded.buffer, -1],
    ['INVALID_ARGUMENT', 'options', STEP, null],
    ['INVALID_ARGUMENT', 'expected a URL', 7],
    ['INVALID_MODEL', '', Uint8Array.of(1, 2, 3)],
  ])('fails with %s %s', (code, mention, ...args) =>
    expectBothFail((ort) => ort.InferenceSession.create(...args), code, mention),
  );

  test.each([
    ['optimizedModelFilePath', { optimizedModelFilePath: 'out.onnx' }],
    ['set_denormal_as_zero', { extra: { session: { set_denormal_as_zero: '1' } } }],
    ['gelu_approximation', { extra: { 'optimization.enable_gelu_approximation': true } }],
  ])('refuses %s', (name, options) =>
    expectFailure(() => InferenceSession.create(STEP, options), 'UNSUPPORTED', name),
  );

  test.each([{}, { freeDimensionOverrides: { length: 2, unused: 5 } }])(
    'describes the inputs and outputs, given %j',
    (options) =>
      expectSame(async (ort) => {
        const inputs = { a: { dtype: 'int64', shape: ['length', null, 3] }, b: vector('other') };
        const graph = buildGraph(inputs, { c: op('Neg', ['b']), d: op('Size', ['a']) });
        const annotations = { c: vector('other'), d: { dtype: 'int64', shape: [] } };
        const model = encodeOnnx(graph, { annotations });
        const session = await ort.InferenceSession.create(model, options);
        const { inputNames, outputNames, inputMetadata, outputMetadata } = session;
        return { inputNames, outputNames, inputMetadata, outputMetadata };
      }),
  );

  test('takes external data', () =>
    expectSame(async (ort) => {
      const model = decodeOnnx(onnxModel({ x: vector(2) }, { y: op('Add', ['x', f32([0, 0])]) }));
      Object.assign(model.graph.initializer[0], {
        rawData: new Uint8Array(),
        dataLocation: TensorProto_DataLocation.EXTERNAL,
        externalData: [
          create(StringStringEntryProtoSchema, { key: 'location', value: 'weights.bin' }),
        ],
      });
      const data = new Uint8Array(Float32Array.of(10, 20).buffer);
      const session = await ort.InferenceSession.create(toBinary(ModelProtoSchema, model), {
        externalData: [{ path: 'weights.bin', data }],
      });
      return seenAll(await session.run({ x: new ort.Tensor('float32', [1, 2]) }));
    }));
});

describe('run', () => {
  test.each([
    ['an empty input', (ort) => [stepFeeds(ort, [])]],
    ['options', (ort) => [stepFeeds(ort), { tag: 'a', terminate: false }]],
    ['a list of fetches', (ort) => [stepFeeds(ort), ['negated']]],
    ['a record of fetches, and options', (ort) => [stepFeeds(ort), { present: null }, {}]],
  ])('takes %s', (_, argumentsFor) => expectSame(running(argumentsFor)));

  test.each([
    ['INVALID_INPUT', 'token', (ort) => [{ past: stepFeeds(ort).past }]],
    ['INVALID_INPUT', 'extra', (ort) => [{ ...stepFeeds(ort), extra: new ort.Tensor([true]) }]],
    ['INVALID_INPUT', 'token', (ort) => [{ ...stepFeeds(ort), token: [3] }]],
    ['INVALID_ARGUMENT', 'feeds', () => [null]],
    ['INVALID_ARGUMENT', 'fetches', (ort) => [stepFeeds(ort), []]],
    ['INVALID_ARGUMENT', 'absent', (ort) => [stepFeeds(ort), ['absent']]],
    ['INVALID_ARGUMENT', 'options', (ort) => [stepFeeds(ort), ['present'], 1]],
    ['UNSUPPORTED', 'terminate', (ort) => [stepFeeds(ort), { terminate: true }]],
  ])('fails with %s, naming %s', (code, mention, argumentsFor) =>
    expectBothFail(running(argumentsFor), code, mention),
  );

  test.each([
    ['float16', [0.5, -2]],
    ['int64', [2n ** 60n]],
    ['bool', [true, false]],
    ['string', ['größe', '']],
  ])('passes %s through', (type, values) =>
    expectSame(async (ort) => {
      const model = onnxModel({ x: { dtype: type, shape: ['n'] } }, { y: op('Identity', ['x']) });
      const session = await ort.InferenceSession.create(model);
      return seenAll(await session.run({ x: new ort.Tensor(type, values) }));
    }),
  );

  test('takes a vector of one element for a scalar', () =>
    expectSame(async (ort) => {
      const inputs = { past: vector(2), token: { dtype: 'float32', shape: [] } };
      const model = onnxModel(inputs, { sum: op('Add', ['past', 'token']) });
      return seenAll(await (await ort.InferenceSession.create(model)).run(stepFeeds(ort)));
    }));

  test('sees what was written to a result, and its new dims, when it comes back', () =>
    expectSame(async (ort) => {
      const declared = { x: { dtype: 'float32', shape: ['rows', 'columns'] } };
      const session = await ort.InferenceSession.create(
        onnxModel(declared, { y: op('Neg', ['x']) }),
      );
      const { y: first } = await session.run({ x: new ort.Tensor('float32', [1, 2], [1, 2]) });
      first.data[0] = 5;
      const { y: second } = await session.run({ x: first });
      second.dims = [2, 1];
      const { y: third } = await session.run({ x: second });
      return [first, second, third].map(seen);
    }));

  test('leaves a result that only comes back in the wasm heap', async () => {
    const session = await InferenceSession.create(STEP);
    const reads = jest.spyOn(lanewise.Tensor.prototype, 'data', 'get');
    let { past, token } = stepFeeds(entry, []);
    for (let step = 0; step < 3; step++) past = (await session.run({ past, token })).present;
    expect(reads).not.toHaveBeenCalled();
    expect([...past.data]).toEqual([3, 3, 3]);
    expect(reads).toHaveBeenCalledTimes(1);
    reads.mockRestore();
  });

  test("takes onnxruntime-common's tensors, and returns its own", async () => {
    const session = await InferenceSession.create(STEP);
    const { present } = await session.run(stepFeeds({ Tensor: CommonTensor }));
    expect(present).toBeInstanceOf(Tensor);
    expect([...present.data]).toEqual([1, 2, 3]);
  });

  test('writes into a tensor given for an output, if it fits', async () => {
    const session = await InferenceSession.create(STEP);
    const present = new Tensor(new Float32Array(3));
    expect((await session.run(stepFeeds(entry), { present })).present).toBe(present);
    expect([...present.data]).toEqual([1, 2, 3]);
    const misfit = () => session.run(stepFeeds(entry, []), { present });
    await expectFailure(misfit, 'INVALID_ARGUMENT', 'float32 [1]', 'float32 [3]');
  });

  test('refuses an output that is no tensor, unless the fetches leave it out', async () => {
    const outputs = { list: op('SequenceConstruct', ['x']), y: op('Neg', ['x']) };
    const session = await InferenceSession.create(onnxModel({ x: vector(1) }, outputs));
    const feeds = { x: new Tensor('float32', [1]) };
    expect(session.outputMetadata[0]).toEqual({ name: 'list', isTensor: false });
    await expectFailure(() => session.run(feeds), 'UNSUPPORTED', '"list"');
    expect([...(await session.run(feeds, ['y'])).y.data]).toEqual([-1]);
  });
});

test.each([
  ['release()', (session) => session.release()],
  ['handler.dispose()', (session) => session.handler.dispose()],
])('%s ends a session, but not its results', async (_, free) => {
  const afterwards = (use) => async (ort) => {
    const session = await ort.InferenceSession.create(STEP);
    const results = await session.run(stepFeeds(ort));
    await free(session);
    return use(ort, session, results);
  };
  await expectSame(afterwards((_ort, _session, results) => seenAll(results)));
  await expectBothFail(
    afterwards((ort, session) => session.run(stepFeeds(ort))),
    'DISPOSED',
  );
});

test('shares one core with the main entry', async () => {
  const before = lanewise.runtimeInfo().packedWeights;
  const inputs = { x: { dtype: 'float32', shape: [1, 2] } };
  await InferenceSession.create(
    onnxModel(inputs, { y: op('MatMul', ['x', f32([1, 2, 3, 4], [2, 2])]) }),
  );
  expect(lanewise.runtimeInfo().packedWeights).toBe(before + 1);
});

test('env has the groups that programs write to, and no version to download a binary for', () => {
  expect(entry).toEqual({ env, InferenceSession, Tensor });
  expect(env).toMatchObject({ wasm: {}, webgl: {}, webgpu: {}, logLevel: 'warning' });
  expect(env.versions.web).toBeUndefined();
});
