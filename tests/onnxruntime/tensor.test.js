import { Tensor } from 'lanewise/onnxruntime';

import { expectFailure } from '../support/lanewise.js';
import { expectBothFail, expectSame, seen } from './both.js';

test.each([
  ['a typed array and dims', 'float32', Float32Array.of(1, 2, 3, 4), [2, 2]],
  ['no dims', 'int16', Int16Array.of(1, -2)],
  ['a scalar', 'float64', [0.1], []],
  ['no elements', 'float32', [], [1, 0, 4]],
  ['numbers that do not fit', 'uint8', [256, -1, 1.5]],
  ['numbers for int64', 'int64', [1, -2]],
  ['big integers', 'uint64', [2n ** 63n]],
  ['booleans', 'bool', [true, false]],
  ['strings', 'string', ['a', ''], [2, 1]],
  ['numbers for float16', 'float16', [0.1, 2]],
  ['the bits of float16', 'float16', Uint16Array.of(0x3c00)],
  ['packed int4', 'int4', Uint8Array.of(0x21, 0x03), [3]],
  ['pixels', 'uint8', Uint8ClampedArray.of(1, 2)],
  ['only a typed array', BigInt64Array.of(1n, 2n), [1, 2]],
  ['only bytes', Uint8Array.of(1)],
  ['only 16-bit words', Uint16Array.of(1)],
  ['only pixels', Uint8ClampedArray.of(1)],
  ['only strings', ['a', 'b']],
  ['only booleans', [true]],
])('is made from %s', (_, ...args) => expectSame((ort) => seen(new ort.Tensor(...args))));

test.each([
  ['"float" is not one of', 'float', [1]],
  ['Float32Array, got Int32Array', 'float32', Int32Array.of(1)],
  ['Int8Array, got Uint8ClampedArray', 'int8', Uint8ClampedArray.of(1)],
  ['Uint8Array, got Array', 'uint4', [1, 2]],
  ['Array, got Uint8Array', 'string', Uint8Array.of(1)],
  ['Float32Array, got Undefined', 'float32'],
  ['length 4, got 3', 'float32', [1, 2, 3], [2, 2]],
  ['dims', 'float32', [1], [-1, -1]],
  ['dims', 'float32', [1], [0.5, 2]],
  ['dims', 'float32', [1], 1],
  ['state the type', [1, 2]],
  ['state the type', []],
])('rejects with: %s', (mention, ...args) =>
  expectBothFail((ort) => new ort.Tensor(...args), 'INVALID_ARGUMENT', mention),
);

test('shares its array with its maker, its reshapes and getData()', () =>
  expectSame(async (ort) => {
    const array = Float32Array.of(1, 2);
    const made = new ort.Tensor(array);
    const pinned = ort.Tensor.fromPinnedBuffer('float32', array, [2, 1]);
    const reshaped = made.reshape([1, 2]);
    array[0] = 7;
    return [(await made.getData()) === array, ...[made, pinned, reshaped].map(seen)];
  }));

test('keeps its description but no data once disposed', async () => {
  const disposed = (ort) => {
    const made = new ort.Tensor([true]);
    made.dispose();
    return made;
  };
  await expectSame((ort) => ['location', 'dims', 'type'].map((key) => disposed(ort)[key]));
  await expectBothFail((ort) => disposed(ort).data, 'DISPOSED');
  await expectBothFail((ort) => disposed(ort).getData(), 'DISPOSED');
});

test.each(['texture', 'gpuBuffer', 'mlTensor'])('has no %s', (name) =>
  expectBothFail((ort) => new ort.Tensor([true])[name], 'UNSUPPORTED', name),
);

test.each(['fromTexture', 'fromGpuBuffer', 'fromMLTensor'])('refuses %s', (name) =>
  expectFailure(() => Tensor[name]({}, {}), 'UNSUPPORTED', name),
);

test.each([{ resizedWidth: 2 }, { tensorLayout: 'NHWC' }, { dataType: 'uint8' }])(
  'fromImage refuses %j',
  (options) => {
    const image = { width: 1, height: 1, data: new Uint8ClampedArray(4) };
    const [name] = Object.keys(options);
    return expectFailure(() => Tensor.fromImage(image, options), 'UNSUPPORTED', name);
  },
);
