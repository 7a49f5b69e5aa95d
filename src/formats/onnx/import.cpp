#include "formats/onnx/import.h"

#include <set>

#include "base/error.h"
#include "base/load_budget.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/scope.h"

namespace lanewise::onnx {
namespace {

/// A later operator set may change what an operator means.
constexpr int64_t kNewestOpset = 27;

void checkOpset(const Opsets& opsets) {
  if (const auto found = opsets.find(""); found != opsets.end() && found->second > kNewestOpset) {
    fail(ErrorCode::Unsupported, "operator set ", found->second, " is newer than ", kNewestOpset,
         "; export the model with an older one");
  }
}

/// Looks into every subgraph, and every function that something calls, and returns those functions.
std::set<const FunctionProto*> visitOperators(const ModelProto& model,
                                              const decltype(Surveyor::node)& visit) {
  std::set<const FunctionProto*> called;
  std::vector<const GraphProto*> pending{&model.graph};
  const auto addGraphs = [&](const std::vector<Attribute>& attributes) {
    for (const Attribute& attribute : attributes) {
      if (attribute.graph) pending.push_back(attribute.graph.get());
    }
  };
  while (!pending.empty()) {
    const GraphProto& graph = *pending.back();
    pending.pop_back();
    for (const NodeProto& node : graph.nodes) {
      addGraphs(node.attributes);
      const FunctionProto* function = model.functionOf(node);
      if (!function) visit(qualifiedType(node), loweringOf(node) != nullptr);
      if (!function || !called.insert(function).second) continue;
      pending.push_back(&function->body);
      addGraphs(function->defaults);
    }
  }
  return called;
}

void checkSupport(const ModelProto& model) {
  std::set<std::string> missing;
  const auto called = visitOperators(model, [&](const std::string& type, bool isSupported) {
    if (!isSupported) missing.insert(type);
  });
  refuseMissingOperators(missing);
  checkOpset(model.opsets);
  for (const FunctionProto* function : called) checkOpset(function->opsets);
}

/// Asks for every file before it fails, so that one try tells the caller all that it must bring.
void checkExternalFiles(const ModelProto& model, const ByteSource& source) {
  std::vector<std::string> missing;
  for (const std::string& location : model.externalFiles) {
    const auto file = source.openBeside(location);
    file ? LoadBudget::addFile(file->size) : missing.push_back(location);
  }
  if (!missing.empty()) fail(ErrorCode::InvalidModel, "the model needs the files ", missing);
}

Port portOf(const ValueInfo& info) {
  return {.name = info.name, .declaredShape = info.type.shape, .isOptional = info.type.isOptional};
}

/// Without reading its data. Empty if it is sparse.
std::string nameOf(TensorMessage tensor) {
  while (!tensor.isSparse && tensor.message.next()) {
    if (tensor.message.key() == key(8, Wire::Bytes)) return tensor.message.string();
  }
  return {};
}

}  // namespace

void surveyModel(const ByteSource& source, const Surveyor& surveyor) {
  FileReader file(source);
  const ModelProto model = parseModel(Message(file, {0, source.size}));
  visitOperators(model, surveyor.node);
  std::set<std::string> weights;
  for (const TensorMessage& weight : model.graph.initializers) weights.insert(nameOf(weight));
  for (const bool isInput : {true, false}) {
    for (const ValueInfo& info : isInput ? model.graph.inputs : model.graph.outputs) {
      if (isInput && weights.contains(info.name)) continue;
      surveyor.port(isInput, portOf(info), dtypeIfSupported([&] { return info.type.dtype(); }));
    }
  }
}

Graph importModel(const ByteSource& source) {
  FileReader file(source);
  const ModelProto model = parseModel(Message(file, {0, source.size}));
  checkSupport(model);
  checkExternalFiles(model, source);

  Graph graph;
  ImportState state{model};
  Scope scope(state);
  scope.addInitializers(graph, model.graph);
  for (const ValueInfo& input : model.graph.inputs) {
    // Older exporters list every weight among the inputs.
    if (scope.defines(input.name) && scope.find(input.name)->isConstant()) continue;
    withContext([&] { return join({"input \"", input.name, "\""}); },
                [&] {
                  scope.define(input.name, graph.addInput(portOf(input), input.type.dtype(),
                                                          input.type.isSequence));
                });
  }
  scope.lowerNodes(graph, model.graph);

  std::set<std::string> listed;
  for (const ValueInfo& output : model.graph.outputs) {
    if (!listed.insert(output.name).second) continue;
    if (!scope.defines(output.name)) {
      fail(ErrorCode::InvalidModel, "nothing defines the output \"", output.name, "\"");
    }
    Port port = portOf(output);
    port.value = scope.find(output.name);
    if (const auto keys = state.mapKeys.find(port.value); keys != state.mapKeys.end()) {
      port.mapKeys = keys->second;
    }
    graph.addOutput(std::move(port));
  }
  return graph;
}

}  // namespace lanewise::onnx
