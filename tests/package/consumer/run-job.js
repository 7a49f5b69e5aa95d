const convertAll = (record, convert) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));

/** Runs `{ model, feeds }`, and returns the outputs. Values go both ways as plain JSON. */
export async function runJob({ loadModel, runtimeInfo, tensor }, { model: source, feeds }) {
  const model = await loadModel(source);
  const outputs = await model.run(convertAll(feeds, ({ data, ...type }) => tensor(data, type)));
  await model.dispose();
  return {
    simd: runtimeInfo().simd,
    outputs: convertAll(outputs, ({ dtype, shape, data }) => ({ dtype, shape, data: [...data] })),
  };
}
