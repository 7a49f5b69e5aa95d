import {
  averagePool,
  conv,
  dequantize,
  layerNorm,
  logSoftmax,
  matmul,
  maxPool,
  nonMaxSuppression,
  normalize,
  quantize,
  resize,
  softmax,
  tensor,
} from 'lanewise';

import { FLOATS, sequence } from '../support/arrays.js';
import { toTensor } from '../support/lanewise.js';
import { seededRandom } from '../support/random.js';
import { expectAgrees, floating, numpy, sample, testOperator } from './numpy.js';

/** Sums of products up to 81 cancel, so their error follows the terms. */
const tolerance = { float32: { absolute: 2e-4, relative: 2e-5 } };

testOperator('matmul', matmul, 'a @ b', {
  kinds: 'biuf',
  tolerance,
  shapes: [
    [
      [5, 7],
      [7, 19],
    ],
    [
      [2, 1, 3, 4],
      [3, 4, 2],
    ],
    [[6], [6, 9]],
    [[3, 6], [6]],
    [
      [2, 0],
      [0, 3],
    ],
  ],
});

describe.each([0, -1])('along axis %d', (axis) => {
  const options = { kinds: 'biuf', shapes: [[[5, 11]]], result: floating };
  const shares = `exp(a) / exp(a).sum(${axis}, keepdims=True)`;
  const over = `${axis === 0 ? '(0, 1)' : -1}, keepdims=True`;
  testOperator('softmax', (x) => softmax(x, axis), shares, options);
  testOperator('logSoftmax', (x) => logSoftmax(x, axis), `log(${shares})`, options);
  testOperator(
    'normalize',
    (x) => normalize(x, axis),
    `a / maximum(linalg.norm(a, axis=${axis}, keepdims=True), 1e-12)`,
    options,
  );
  testOperator(
    'layerNorm',
    (x) => layerNorm(x, axis),
    `(a - a.mean(${over})) / sqrt(a.var(${over}) + 1e-5)`,
    options,
  );
});

describe('windows', () => {
  const image = [2, 7, 6, 4];
  const options = {
    kinds: 'biuf',
    except: ['float64'],
    refusal: 'UNSUPPORTED',
    result: floating,
    tolerance,
  };
  const windows = (padded, size) =>
    `lib.stride_tricks.sliding_window_view(${padded}, (${size}, ${size}), (1, 2))`;
  const padded = (value) =>
    `pad(a.astype(float), [[0, 0], [1, 1], [1, 1], [0, 0]], constant_values=${value})`;
  testOperator(
    'conv',
    (x, weights, bias) => conv(x, weights, { strides: [2, 1], padding: 1, bias }),
    `einsum("nhwcij,fijc->nhwf", ${windows(padded(0), 3)}[:, ::2], b) + c`,
    { ...options, shapes: [[image, [5, 3, 3, 4], [5]]] },
  );
  testOperator(
    'conv',
    (x, weights) => conv(x, weights, { groups: 4, dilations: 2, padding: 'same' }),
    `einsum("nhwcij,cij->nhwc", ${windows(padded(0), 3)}[..., ::2, ::2], b[..., 0])`,
    { ...options, shapes: [[image, [4, 2, 2, 1]]] },
  );
  testOperator(
    'averagePool',
    (x) => averagePool(x, 3, { strides: 1, padding: 'same' }),
    `nanmean(${windows(padded('nan'), 3)}, (4, 5))`,
    { ...options, shapes: [[image]] },
  );
  testOperator('maxPool', (x) => maxPool(x, 2), `${windows('a', 2)}[:, ::2, ::2].max((4, 5))`, {
    kinds: 'iuf',
    except: ['float64', 'int32', 'uint32', 'int64', 'uint64'],
    refusal: 'UNSUPPORTED',
    shapes: [[image]],
  });
});

testOperator(
  'resize',
  (x) => resize(x, [6, 4], { method: 'nearest' }),
  'a.repeat(2, 1).repeat(2, 2)',
  { kinds: 'biuf', shapes: [[[1, 3, 2, 3]]] },
);

describe.each(FLOATS.filter((dtype) => dtype !== 'float64'))('linear resize of %s', (dtype) => {
  const line = sample(dtype, [5]);
  for (const [alignCorners, places] of [
    [false, '(arange(8) + 0.5) * 5 / 8 - 0.5'],
    [true, 'linspace(0, 4, 8)'],
  ]) {
    const expected = numpy(`interp(${places}, arange(5), a)`, [line], dtype);
    test(`alignCorners ${alignCorners}`, () =>
      expectAgrees(resize(toTensor(line), [8], { axes: [0], alignCorners }), expected()));
  }
});

describe.each([
  ['int8', -128, 127],
  ['uint8', 0, 255],
  ['int16', -32768, 32767],
  ['uint16', 0, 65535],
])('%s quantisation', (dtype, least, most) => {
  const reals = sample('float32', [9, 2], [-99, 99]);
  for (const quantization of [
    { scale: 0.5, zeroPoint: 3 },
    { scale: [0.25, 2], zeroPoint: [1, 7], axis: 1 },
  ]) {
    const [scale, zeroPoint] = [quantization.scale, quantization.zeroPoint].map(
      (value) => `array(${JSON.stringify(value)})`,
    );
    const levels = `clip(rint(a / ${scale}) + ${zeroPoint}, ${least}, ${most})`;
    const stored = numpy(levels, [reals], dtype);
    const restored = numpy(`(${levels} - ${zeroPoint}) * ${scale}`, [reals], 'float32');
    test(JSON.stringify(quantization), () => {
      const quantized = quantize(toTensor(reals), quantization, dtype);
      expect(quantized.quantization).toEqual(quantization);
      expectAgrees(dequantize(quantized), restored());
      expectAgrees(quantized, stored());
      expectAgrees(dequantize(toTensor(stored()), quantization), restored());
      expect(dequantize(quantized).quantization).toBeUndefined();
    });
  }
});

describe('nonMaxSuppression', () => {
  function overlap(a, b) {
    const side = (at) => Math.max(Math.min(a[at + 2], b[at + 2]) - Math.max(a[at], b[at]), 0);
    const area = (box) => (box[2] - box[0]) * (box[3] - box[1]);
    return (side(0) * side(1)) / (area(a) + area(b) - side(0) * side(1));
  }

  test.each(sequence(20))('agrees with a naive one, seed %d', (seed) => {
    const random = seededRandom(seed);
    const boxes = sequence(3 * seed, () => {
      const [x, y, width, height] = [...random.integers(2, 0, 9), ...random.integers(2, 1, 8)];
      return [x, y, x + width, y + height];
    });
    const scores = random.integers(boxes.length, 0, 20);
    const options = { maxOutputs: random.integer(0, 30), iouThreshold: 0.25, scoreThreshold: 4 };
    const kept = [];
    for (const index of sequence(boxes.length).sort((a, b) => scores[b] - scores[a])) {
      if (scores[index] > 4 && kept.every((other) => overlap(boxes[other], boxes[index]) <= 0.25))
        kept.push(index);
    }
    const expected = kept.slice(0, options.maxOutputs).map(BigInt);
    const dtype = random.pick([...FLOATS, 'int32']);
    const suppress = (rows, extra) => [
      ...nonMaxSuppression(
        tensor(rows, { dtype, shape: [rows.length, 4] }),
        tensor(scores, { dtype }),
        { ...options, ...extra },
      ),
    ];
    expect(suppress(boxes)).toEqual(expected);
    expect(suppress(boxes.map(([a, b, c, d]) => [c, d, a, b]))).toEqual(expected);
    expect(
      suppress(
        boxes.map(([a, b, c, d]) => [a + c, b + d, 2 * (c - a), 2 * (d - b)]),
        { centered: true },
      ),
    ).toEqual(expected);
  });

  test('passes over a NaN score', () => {
    expect([
      ...nonMaxSuppression(
        tensor([
          [0, 0, 1, 1],
          [0, 0, 1, 1],
        ]),
        tensor([NaN, -1]),
      ),
    ]).toEqual([1n]);
  });
});
