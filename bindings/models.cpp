#include "boundary.h"
#include "passes/passes.h"
#include "runtime/load.h"
#include "runtime/ports.h"
#include "runtime/session.h"

namespace lanewise::bindings {
namespace {

using emscripten::val;

val arrayOf(const auto& items, const auto& convert) {
  val array = val::array();
  for (const auto& item : items) array.call<void>("push", convert(item));
  return array;
}

val lengthOrNull(Dim dim) {
  return dim.isNumber() ? val(static_cast<double>(dim.number())) : val::null();
}

/// `read(offset, address, size)` copies part of the file into the heap.
Handle loadModel(const val& read, double size, bool optimize) {
  const ByteSource source{checkedSize(static_cast<uint64_t>(size)),
                          [&](size_t offset, std::span<std::byte> target) {
                            read(offset, handleOf(target.data()), target.size());
                          }};
  return handleOf(new Session(loadGraph(source, optimize)));
}

void releaseModel(Handle model) { delete &objectAt<Session>(model); }

val describePort(const Port& port) {
  const auto describeDim = [](const DeclaredDim& dim) {
    return dim.name.empty() ? lengthOrNull(dim.length) : val(dim.name);
  };
  const auto shape = publishedShape(port);
  val description = val::object();
  description.set("name", port.name);
  description.set("dtype", std::string(traitsOf(port.value->info.dtype).name));
  description.set("shape", shape ? arrayOf(*shape, describeDim) : val::null());
  return description;
}

val describeInputs(Handle model) {
  return arrayOf(objectAt<Session>(model).graph().inputs(), describePort);
}

val describeOutputs(Handle model) {
  return arrayOf(objectAt<Session>(model).graph().outputs(), describePort);
}

/// Arguments: the shape of each input.
val inferShapes(Handle model) {
  const Session& session = objectAt<Session>(model);
  Arguments arguments;
  std::vector<Shape> shapes(session.graph().inputs().size());
  for (Shape& shape : shapes) shape = arguments.shape();
  return arrayOf(session.inferShapes(shapes), [](const TensorInfo& info) {
    return info.ranked ? arrayOf(info.dims, lengthOrNull) : val::null();
  });
}

/// Arguments: a tensor for each input.
void startRun(Handle model, bool profiling) {
  auto& session = objectAt<Session>(model);
  Arguments arguments;
  std::vector<Tensor> feeds;
  while (feeds.size() < session.graph().inputs().size()) feeds.push_back(arguments.tensor());
  session.start(feeds, profiling);
}

bool advanceRun(Handle model, double milliseconds) {
  return objectAt<Session>(model).advance(milliseconds);
}

Handle finishRun(Handle model) {
  std::vector<Tensor> results = objectAt<Session>(model).finish();
  return sendTensors(results);
}

void cancelRun(Handle model) { objectAt<Session>(model).cancel(); }

val lastProfile(Handle model) {
  return arrayOf(objectAt<Session>(model).profile(), [](const StepProfile& step) {
    val row = val::object();
    row.set("name", step.node->name);
    row.set("operator", std::string(step.node->op->traits().name));
    row.set("shape", arrayOf(step.shape, lengthOrNull));
    row.set("milliseconds", step.milliseconds);
    row.set("flops", step.flops);
    return row;
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(models) {
  expose<loadModel>("loadModel");
  expose<releaseModel>("releaseModel");
  expose<describeInputs>("describeInputs");
  expose<describeOutputs>("describeOutputs");
  expose<inferShapes>("inferShapes");
  expose<startRun>("startRun");
  expose<advanceRun>("advanceRun");
  expose<finishRun>("finishRun");
  expose<cancelRun>("cancelRun");
  expose<lastProfile>("lastProfile");
  expose<passes::packedWeightCount>("packedWeightCount");
}

}  // namespace lanewise::bindings
