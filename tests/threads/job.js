// Runs in each host under test, with no test framework.

/** Starts the library, and does work that is worth sharing and whose result is known. */
export async function runJob(options) {
  const { cast, init, matmul, runtimeInfo, tensor } = await import('../../dist/index.js');
  await init(options);
  const ones = tensor(new Float32Array(300 * 300).fill(1), { shape: [300, 300] });
  const products = Array.from({ length: 20 }, () => matmul(ones, ones));
  return {
    ...runtimeInfo(),
    isRight: products.every(({ data }) => data.every((value) => value === 300)),
    text: cast(tensor([7], { dtype: 'int32' }), 'string').data[0],
  };
}
