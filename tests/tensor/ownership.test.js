import { add, runtimeInfo, sum, tensor } from 'lanewise';

import { expectFailure } from '../support/lanewise.js';
import { runInNode } from '../support/node.js';

const MB = 2 ** 20;

// In a process of its own, because this makes hundreds of collections, each of the whole heap.
test('dropping 10 GB of results leaves the wasm memory under 256 MB, and all else intact', async () => {
  const printed = await runInNode(`
    import { add, arange, init, runtimeInfo, zeros } from 'lanewise';
    await init({ simd: '${SIMD}', sharedMemory: false });
    const early = arange(1000).data;
    const unread = arange(5);
    const x = zeros([${MB / 4}]);
    for (let dropped = 0; dropped < 10 * 1024; dropped++) add(x, dropped);
    console.log(JSON.stringify([runtimeInfo().heapBytes, [...early], [...add(unread, 1)]]));`);
  const [heapBytes, early, afterUnread] = JSON.parse(printed);
  expect(heapBytes).toBeLessThan(256 * MB);
  expect(early).toEqual([...Array(1000).keys()]);
  expect(afterUnread).toEqual([1, 2, 3, 4, 5]);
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
