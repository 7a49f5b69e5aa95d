const convertAll = (record, convert) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));

async function runModel({ loadModel, tensor }, { source, feeds }, options) {
  const model = await loadModel(source, options);
  const outputs = await model.run(convertAll(feeds, ({ data, ...type }) => tensor(data, type)));
  await model.dispose();
  return convertAll(outputs, ({ dtype, shape, data }) => ({ dtype, shape, data: [...data] }));
}

async function runSession({ InferenceSession, Tensor }, { source, feeds }) {
  const session = await InferenceSession.create(source);
  const inputs = convertAll(feeds, ({ dtype, data, shape }) => new Tensor(dtype, data, shape));
  const outputs = await session.run(inputs);
  await session.release();
  return convertAll(outputs, ({ type, dims, data }) => ({
    dtype: type,
    shape: dims,
    data: [...data],
  }));
}

/** Runs a model of each format, through both entries. The job and its result are JSON text. */
export async function runJob(lanewise, ort, json) {
  const { init, worker, onnx, tflite } = JSON.parse(json);
  await lanewise.init(init);
  const session = await runSession(ort, onnx);
  const { simd, threads, packedWeights } = lanewise.runtimeInfo();
  return JSON.stringify({
    simd,
    threads,
    entriesShareOneCore: packedWeights > 0,
    session,
    local: await runModel(lanewise, tflite),
    inWorker: worker && (await runModel(lanewise, tflite, { worker })),
  });
}
