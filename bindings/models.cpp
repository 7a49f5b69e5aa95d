#include "boundary.h"
#include "passes/passes.h"
#include "runtime/load.h"
#include "runtime/ports.h"
#include "runtime/session.h"

namespace lanewise::bindings {
namespace {

using emscripten::val;

val lengthOrNull(Dim dim) {
  return dim.isNumber() ? val(static_cast<double>(dim.number())) : val::null();
}

/// `file` has a `size`, and a `read(offset, address, size)` that copies part of it into the heap.
ByteSource sourceOf(const val& file) {
  return {checkedSize(static_cast<uint64_t>(file["size"].as<double>())),
          [read = file["read"]](size_t offset, std::span<std::byte> target) {
            read(offset, handleOf(target.data()), target.size());
          }};
}

/// `openBeside(location)` gives a file that the model names, or undefined.
Handle loadModel(const val& file, const val& openBeside, bool optimize) {
  ByteSource source = sourceOf(file);
  source.openBeside = [&](const std::string& location) {
    const val other = openBeside(textOf(location));
    return other.isUndefined() ? std::nullopt : std::optional(sourceOf(other));
  };
  return handleOf(new Session(loadModule(source, optimize)));
}

void releaseModel(Handle model) { delete &objectAt<Session>(model); }

void resetModel(Handle model) { objectAt<Session>(model).resetState(); }

val describeValue(const std::string& name, std::optional<DType> dtype,
                  const std::optional<std::vector<DeclaredDim>>& shape) {
  const auto describeDim = [](const DeclaredDim& dim) {
    return dim.name.empty() ? lengthOrNull(dim.length) : textOf(dim.name);
  };
  val description = val::object();
  description.set("name", textOf(name));
  description.set("dtype", dtype ? textOf(traitsOf(*dtype).name) : val::null());
  description.set("shape", shape ? arrayOf(*shape, describeDim) : val::null());
  return description;
}

/// Calls `onNode(type, isSupported)` and `onPort(isInput, description)`. Tells whether it is ONNX.
bool inspectModel(const val& file, const val& onNode, const val& onPort) {
  const Surveyor surveyor{
      [&](const std::string& type, bool isSupported) { onNode(textOf(type), val(isSupported)); },
      [&](bool isInput, const Port& port, std::optional<DType> dtype) {
        onPort(val(isInput), describeValue(port.name, dtype, port.declaredShape));
      }};
  return surveyModel(sourceOf(file), surveyor) == Format::Onnx;
}

val describePort(const Port& port, const Graph& graph) {
  const TensorInfo& info = port.value->info;
  val description = describeValue(port.name, info.dtype, publishedShape(port, graph.inputs()));
  if (info.isSequence) description.set("sequence", true);
  if (port.isOptional) description.set("optional", true);
  if (port.annotations) description.set("annotations", describeAnnotations(*port.annotations));
  if (const auto& keys = port.mapKeys) {
    description.set("keys", keys->dtype() == DType::String
                                ? arrayOf(keys->elements<StringHandle>(),
                                          [](StringHandle key) { return textOf(key.view()); })
                                : arrayOf(keys->elements<int64_t>(), lengthOrNull));
  }
  return description;
}

auto visible(const std::vector<Port>& ports) {
  return ports | std::views::filter([](const Port& port) { return !port.state; });
}

val describeSignatures(Handle model) {
  return arrayOf(objectAt<Session>(model).signatures(), [&](const Signature& signature) {
    const auto describe = [&](const Port& port) { return describePort(port, signature.graph); };
    val description = val::object();
    description.set("name", textOf(signature.name));
    description.set("inputs", arrayOf(visible(signature.graph.inputs()), describe));
    description.set("outputs", arrayOf(visible(signature.graph.outputs()), describe));
    description.set("hasState", objectAt<Session>(model).hasState());
    return description;
  });
}

/// Arguments: a count, and that many shapes.
val inferShapes(Handle model, size_t signature) {
  Arguments arguments;
  std::vector<Shape> shapes(arguments.count());
  for (Shape& shape : shapes) shape = arguments.shape();
  return arrayOf(objectAt<Session>(model).inferShapes(signature, shapes),
                 [](const TensorInfo& info) {
                   return info.ranked ? arrayOf(info.dims, lengthOrNull) : val::null();
                 });
}

/// Arguments: the count of inputs, and for each one request's tensor and the axis of its rows, or
/// -1.
val planBatch(Handle model, size_t signature, size_t rows) {
  Arguments arguments;
  std::vector<batching::Sample> samples;
  for (size_t left = arguments.count(); left > 0; --left) {
    batching::Sample& sample = samples.emplace_back(arguments.tensor());
    if (const double axis = arguments.number(); axis >= 0) sample.axis = static_cast<size_t>(axis);
  }
  auto& session = objectAt<Session>(model);
  val plan = val::object();
  try {
    const auto [index, outputAxes] = session.planBatch(signature, samples, rows);
    plan.set("index", index);
    plan.set("outputAxes",
             arrayOf(outputAxes, [](auto axis) { return axis ? val(*axis) : val::null(); }));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::OutOfMemory) throw;
    plan.set("index", signature);
    plan.set("obstacle", textOf(error.message()));
    plan.set("mayOverride", !batching::quantizesDynamically(session.signatures()[signature].graph));
  }
  return plan;
}

/// Arguments: the count of inputs, how many tensors each has (-1 if absent), and all the tensors.
void startRun(Handle model, size_t signature, bool profiling) {
  Arguments arguments;
  std::vector<ptrdiff_t> counts(arguments.count());
  for (ptrdiff_t& count : counts) count = static_cast<ptrdiff_t>(arguments.number());
  std::vector<Payload> feeds;
  feeds.reserve(counts.size());
  for (const ptrdiff_t count : counts) {
    Payload& feed = feeds.emplace_back();
    if (count < 0) continue;
    for (feed.emplace(); std::ssize(*feed) < count;) feed->push_back(arguments.tensor());
  }
  objectAt<Session>(model).start(signature, feeds, profiling);
}

bool advanceRun(Handle model, double milliseconds) {
  return objectAt<Session>(model).advance(milliseconds);
}

/// The tensors of all outputs, end to end. Unless `counts` is null, it is an array that gets how
/// many each has, or -1 if it is absent.
Handle finishRun(Handle model, const val& counts) {
  Handle sent = 0;
  objectAt<Session>(model).finish([&](std::span<const Payload> results) {
    std::vector<Tensor> tensors;
    for (const Payload& result : results) {
      if (result) tensors.append_range(*result);
      if (!counts.isNull()) counts.call<void>("push", result ? std::ssize(*result) : -1);
    }
    sent = sendTensors(tensors);
  });
  return sent;
}

void cancelRun(Handle model) { objectAt<Session>(model).cancel(); }

val lastProfile(Handle model) {
  return arrayOf(objectAt<Session>(model).profile(), [](const StepProfile& step) {
    val row = val::object();
    row.set("name", textOf(step.node->name));
    row.set("operator", textOf(step.node->op->traits().name));
    row.set("shape", arrayOf(step.shape, lengthOrNull));
    row.set("milliseconds", step.milliseconds);
    row.set("flops", step.flops);
    return row;
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(models) {
  expose<loadModel>("loadModel");
  expose<inspectModel>("inspectModel");
  expose<releaseModel>("releaseModel");
  expose<resetModel>("resetModel");
  expose<describeSignatures>("describeSignatures");
  expose<inferShapes>("inferShapes");
  expose<planBatch>("planBatch");
  expose<startRun>("startRun");
  expose<advanceRun>("advanceRun");
  expose<finishRun>("finishRun");
  expose<cancelRun>("cancelRun");
  expose<lastProfile>("lastProfile");
  expose<passes::packedWeightCount>("packedWeightCount");
}

}  // namespace lanewise::bindings
