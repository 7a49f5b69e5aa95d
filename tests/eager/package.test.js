import { build } from 'esbuild';

import { root } from '../../scripts/paths.ts';
import { runInNode } from '../support/node.js';

test('before init, tensors can be made and read, and an operator says what to do', async () => {
  const output = await runInNode(`
    import { add, init, tensor } from 'lanewise';
    const x = tensor([1, 2]);
    try { add(x, 1); } catch (error) { console.log(error.code, error.message); }
    console.log(x.clone());
    await init();
    console.log(add(x, 1));`);
  expect(output.trim().split('\n')).toEqual([
    expect.stringMatching(/^NOT_INITIALIZED add: .*init\(\)/),
    'Tensor float32 [2] [1, 2]',
    'Tensor float32 [2] [2, 3]',
  ]);
});

test('on an engine without Symbol.dispose, the method is where compiled `using` looks', async () => {
  const output = await runInNode(`
    globalThis.Symbol = Object.assign((name) => Symbol.for(name), {
      for: Symbol.for, iterator: Symbol.iterator, asyncDispose: Symbol.asyncDispose });
    const { tensor } = await import('lanewise');
    const x = tensor(1);
    x[Symbol.for('Symbol.dispose')]();
    console.log('undefined' in x, String(x));`);
  expect(output).toBe('false Tensor float32 [] (disposed)\n');
});

test('a bundler drops the operators that are not imported', async () => {
  const stdin = { contents: "export { add } from './dist/index.js';", resolveDir: root };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    format: 'esm',
    write: false,
    packages: 'external',
  });
  const names = ['"add"', '"sub"', '"softmax"', '"ReduceSum"', '"TopK"', '"fromImage"', '"Split"'];
  expect(names.filter((name) => outputFiles[0].text.includes(name))).toEqual(['"add"']);
});
