import { init } from 'lanewise';

import { freeDimensions, sampleFeeds } from '../../cli/sample-feeds.ts';
import { STORAGE } from '../support/arrays.js';

await init({ sharedMemory: false });

const input = (name, shape, dtype = 'float32', rest = {}) => ({ name, dtype, shape, ...rest });

test.each([
  [['batch_size', 'sequence_length'], { batch_size: 1, sequence_length: 128 }],
  [['n', 'num_channels', 'height', null], { n: 1, num_channels: 3, height: 224, 'x:3': 224 }],
  [[1, 12, 'past_sequence_length', 64], { past_sequence_length: 0 }],
  [[null], { 'x:0': 128 }],
  [null, { 'x:0': 128 }],
])('the free dimensions of %j get usual lengths', (shape, lengths) => {
  expect(Object.fromEntries(freeDimensions([input('x', shape)]))).toEqual(lengths);
});

test('a dimension is set in every input that has it, and a whole shape overrides that', () => {
  const inputs = [
    input('a', ['n', 2]),
    input('b', [3, 'n']),
    input('c', ['n']),
    input('d', [null]),
  ];
  const dimensions = new Map([
    ['n', 5],
    ['d:0', 6],
  ]);
  const feeds = sampleFeeds(inputs, { dimensions, shapes: new Map([['c', [7]]]) });
  expect(Object.values(feeds).map(({ shape }) => shape)).toEqual([[5, 2], [3, 5], [7], [6]]);
});

test('values suit what an input is for', () => {
  const feeds = sampleFeeds([
    input('input_ids', [2], 'int64'),
    input('attention_mask', [2], 'int64'),
    input('sr', [], 'int64'),
    input('image', [1000]),
    input('levels', [1000], 'int8'),
    input('extra', [1], 'float32', { optional: true }),
    input('list', [1], 'float32', { sequence: true }),
  ]);
  const ends = ({ data }) => [Math.min(...data), Math.max(...data)];
  expect(feeds.input_ids.toArray()).toEqual([0n, 0n]);
  expect(feeds.attention_mask.toArray()).toEqual([1n, 1n]);
  expect(feeds.sr.toArray()).toBe(16000n);
  expect(ends(feeds.image)).toEqual([expect.closeTo(0, 1), expect.closeTo(1, 1)]);
  expect(ends(feeds.levels)).toEqual([expect.closeTo(-128, -1), expect.closeTo(127, -1)]);
  expect(feeds).toMatchObject({ extra: null, list: [{ shape: [1] }] });
});

test.each([...Object.keys(STORAGE), 'int4', 'float8e4m3fn'])('an input may be of %s', (dtype) => {
  const feeds = sampleFeeds([input('x', [2], dtype), input('mask', [2], dtype)]);
  for (const feed of Object.values(feeds)) expect(feed).toMatchObject({ dtype, shape: [2] });
});
