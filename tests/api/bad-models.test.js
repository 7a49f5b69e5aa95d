import { gzipSync } from 'node:zlib';

import { LanewiseError, loadModel } from 'lanewise';

import { counting, f32, i64, sequence } from '../support/arrays.js';
import { EXAMPLE, expectExampleLoads } from '../support/example.js';
import { buildGraph, node, op } from '../support/graph.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { encodeOnnx, onnxModel } from '../support/onnx-model.js';
import { seededRandom } from '../support/random.js';
import { encodeTflite } from '../support/tflite-model.js';

const random = seededRandom(1);

const x = counting([1, 4]);
const tfliteModel = (y) => encodeTflite(buildGraph({ x }, { y }), { annotations: { y: x } });
const TFLITE = tfliteModel(
  op('SOFTMAX', [op('FULLY_CONNECTED', ['x', counting([4, 4]), counting([4])])], { beta: 1 }),
);

async function expectRefused(bytes, code, ...mentions) {
  await expectFailure(() => loadModel(bytes), code, ...mentions);
  await expectExampleLoads();
}

describe('a file that is no model is named', () => {
  const file = (start) => Buffer.concat([Buffer.from(start, 'latin1'), Buffer.alloc(64)]);
  const safetensorsHeader = '{"w":{"dtype":"F32","shape":[16],"data_offsets":[0,64]}}';
  const lfsPointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 90405214\n`;
  const CUT_SHORT = /cut short|truncated/i;

  test.each([
    ['an HTML page', Buffer.from('<!DOCTYPE html>\n<html><body></body></html>'), /HTML/],
    ['an HTML page in lower case', Buffer.from('<!doctype html>\n<html lang="en"></html>'), /HTML/],
    ['a Git LFS pointer', Buffer.from(lfsPointer), /Git LFS/],
    ['an empty file', new Uint8Array(0), /empty/],
    ['half an ONNX file', EXAMPLE.subarray(0, EXAMPLE.length / 2), CUT_SHORT],
    ['half a TFLite file', TFLITE.subarray(0, TFLITE.length / 2), CUT_SHORT],
    ['a gzip archive', gzipSync(EXAMPLE), /gzip/],
    ['a zip archive', file('PK\x03\x04\x14\0'), /\bzip/i],
    [
      'a PyTorch checkpoint',
      file(`PK\x03\x04${'\0'.repeat(22)}\x10\0\0\0archive/data.pkl`),
      /PyTorch/,
    ],
    ['an old PyTorch checkpoint', file('\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19.'), /PyTorch/],
    [
      'safetensors',
      file(`${String.fromCharCode(safetensorsHeader.length)}${'\0'.repeat(7)}${safetensorsHeader}`),
      /safetensors/i,
    ],
    // The length in front can be the first byte of an ONNX file, or of a pickle.
    ['safetensors with a header of 264 bytes', file('\x08\x01\0\0\0\0\0\0{"w"'), /safetensors/],
    ['safetensors with a header of 640 bytes', file('\x80\x02\0\0\0\0\0\0{"w"'), /safetensors/],
    ['GGUF', file('GGUF\x03\0\0\0'), /GGUF/],
    ["ONNX Runtime's own format", file('\x14\0\0\0ORTM'), /\.ort\b/],
    ['MindSpore Lite', file('\x20\0\0\0MSL2'), /MindSpore/],
    ['plain text', Buffer.from('Entry not found'), /ONNX/],
    ['zeros', new Uint8Array(100), /ONNX/],
  ])('%s', (_, bytes, mention) => expectRefused(bytes, 'INVALID_MODEL', mention));
});

describe('a broken graph is refused', () => {
  const graph = (nodes, outputs = ['y']) => encodeOnnx({ inputs: { x }, nodes, outputs });
  const short = { ...counting([3]), shape: [4] };

  test.each([
    ['a cycle', graph([node('Add', ['x', 'back'], ['y']), node('Neg', ['y'], ['back'])]), /cycle/i],
    ['a node that reads itself', graph([node('Add', ['x', 'y'], ['y'])]), /cycle/i],
    ['a name that nothing defines', graph([node('Add', ['x', 'ghost'], ['y'])]), 'ghost'],
    ['an output that nothing defines', graph([node('Neg', ['x'], ['y'])], ['ghost']), 'ghost'],
    [
      'a name defined twice',
      graph([node('Neg', ['x'], ['twin']), node('Abs', ['x'], ['twin'])], ['twin']),
      'twin',
    ],
    ['too few operands', graph([node('Add', ['x'], ['y'])]), 'Add'],
    ['a required operand left out', graph([node('MatMul', ['x', ''], ['y'])]), 'MatMul'],
    ['a required attribute left out', graph([node('Cast', ['x'], ['y'])]), 'Cast'],
    ['too few raw bytes', onnxModel({ x }, { y: op('Add', ['x', short]) }), '[4]'],
    [
      'too few typed values',
      onnxModel({ x }, { y: op('Add', ['x', { ...short, typedField: true }]) }),
      '[4]',
    ],
    ['a TFLite buffer that is too short', tfliteModel(op('ADD', ['x', short])), '[4]'],
    ['a TFLite operator with too few operands', tfliteModel(op('ADD', ['x'])), 'ADD'],
  ])('%s', (_, bytes, mention) => expectRefused(bytes, 'INVALID_MODEL', mention));

  test.each([
    ['operands of two types', op('Add', ['x', i64(1)]), 'TYPE_MISMATCH', ['float32', 'int64']],
    ['float indices', op('Gather', ['x', f32(0)]), 'TYPE_MISMATCH', ['Gather', 'float32']],
    [
      'shapes that can never fit',
      op('MatMul', ['x', counting([5, 2])]),
      'SHAPE_MISMATCH',
      ['MatMul', '5'],
    ],
    [
      'an axis out of range',
      op('Softmax', ['x'], { axis: 7 }),
      'INVALID_ARGUMENT',
      ['Softmax', '7'],
    ],
    [
      'an axis twice in a permutation',
      op('Transpose', ['x'], { perm: [1, 1] }),
      'INVALID_ARGUMENT',
      ['[1, 1]'],
    ],
    [
      'a rank above 12',
      op('Reshape', ['x', i64([...Array(12).fill(1), 4])]),
      'LIMIT_EXCEEDED',
      ['13', '12'],
    ],
  ])('%s', (_, y, code, mentions) => expectRefused(onnxModel({ x }, { y }), code, ...mentions));
});

describe('what is not implemented is refused by name', () => {
  test('with every missing operator, each once', async () => {
    const chain = [
      'com.example.Blur',
      'Relu',
      'ImageDecoder',
      'com.example.Sharpen',
      'ImageDecoder',
      'com.example.Relu',
    ];
    const bytes = onnxModel({ x }, { y: chain.reduce((value, type) => op(type, [value]), 'x') });
    await expectRefused(
      bytes,
      'UNSUPPORTED',
      'Blur',
      'Sharpen',
      'Relu',
      'com.example',
      /^(?!.*ImageDecoder.*ImageDecoder).*ImageDecoder/s,
    );
  });
});

describe.each([
  [
    'ONNX',
    onnxModel(
      { x },
      {
        y: op('Softmax', [op('Gemm', ['x', counting([4, 4]), counting([4])], { transB: 1 })], {
          axis: 1,
        }),
      },
    ),
  ],
  ['TFLite', TFLITE],
])('a damaged %s file either runs or gives a clear error', (_, bytes) => {
  async function expectNoCrash(variants) {
    const crashes = [];
    for (const [index, variant] of variants.entries()) {
      await runLanewise(variant, { x }).catch((error) => {
        if (!(error instanceof LanewiseError) || error.code === 'INTERNAL')
          crashes.push(`${index}: ${error}`);
      });
    }
    expect(crashes).toEqual([]);
    await expectExampleLoads();
  }

  test('when cut at any length', () =>
    expectNoCrash(sequence(bytes.length, (length) => bytes.subarray(0, length))));

  test('with any one byte changed', () =>
    expectNoCrash(
      sequence(bytes.length, (index) => bytes.with(index, bytes[index] ^ random.integer(1, 255))),
    ));
});
