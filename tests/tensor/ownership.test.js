import { add, arange, runtimeInfo, sum, tensor, zeros } from 'lanewise';

import { expectFailure } from '../support/lanewise.js';

const MB = 2 ** 20;

test('dropping 10 GB of results leaves the wasm memory under 256 MB, and all else intact', () => {
  const early = arange(1000).data;
  const unread = arange(5);
  const x = zeros([MB / 4]);
  for (let dropped = 0; dropped < 10 * 1024; dropped++) add(x, dropped);

  expect(runtimeInfo().heapBytes).toBeLessThan(256 * MB);
  expect([...early]).toEqual([...Array(1000).keys()]);
  expect([...add(unread, 1)]).toEqual([1, 2, 3, 4, 5]);
});

test('small results that are dropped do not pile up either', () => {
  const x = tensor([1]);
  const heapAfter = (calls) => {
    for (let call = 0; call < calls; call++) add(x, call);
    return runtimeInfo().heapBytes;
  };
  const settled = heapAfter(10_000);
  expect(heapAfter(300_000)).toBe(settled);
});

test('a tensor copies its source, and sees later writes to its data', () => {
  const source = Float32Array.of(1, 2);
  const x = tensor(source);
  source[0] = 100;
  expect(sum(x).toArray()).toBe(3);
  x.data[1] = 10;
  expect(sum(x).toArray()).toBe(11);
  expect(x.data).toBe(x.data);
});

test('data outlives dispose, which may be repeated', async () => {
  const x = tensor([1, 2]);
  const { data } = x;
  x[Symbol.dispose]();
  x.dispose();
  expect([...data]).toEqual([1, 2]);
  await expectFailure(() => x.data, 'DISPOSED');
});
