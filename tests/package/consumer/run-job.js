const convertAll = (record, convert) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));

async function runSession({ InferenceSession, Tensor }, { model, feeds }) {
  const session = await InferenceSession.create(model);
  const inputs = convertAll(feeds, ({ dtype, data, shape }) => new Tensor(dtype, data, shape));
  const outputs = await session.run(inputs);
  await session.release();
  return convertAll(outputs, ({ type, dims, data }) => ({
    dtype: type,
    shape: dims,
    data: [...data],
  }));
}

/** Runs `{ model, feeds }` through both entries. Values go both ways as plain JSON. */
export async function runJob({ loadModel, runtimeInfo, tensor }, ort, job) {
  const { model: source, feeds } = job;
  const model = await loadModel(source);
  const outputs = await model.run(convertAll(feeds, ({ data, ...type }) => tensor(data, type)));
  await model.dispose();
  return {
    simd: runtimeInfo().simd,
    outputs: convertAll(outputs, ({ dtype, shape, data }) => ({ dtype, shape, data: [...data] })),
    sessionOutputs: await runSession(ort, job),
    binariesFetched: performance
      .getEntriesByType('resource')
      .filter(({ name }) => name.endsWith('.wasm')).length,
  };
}
