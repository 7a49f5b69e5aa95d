#include "runtime/load.h"

#include "base/load_budget.h"
#include "formats/onnx/import.h"
#include "formats/tflite/import.h"
#include "graph/dynamic.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

void prepareWithSubgraphs(Graph& graph, bool optimize) {
  passes::prepareGraph(graph, optimize);
  for (const Node& node : graph.nodes()) {
    const auto* op = node.as<DynamicOperator>();
    if (!op) continue;
    for (const auto& subgraph : op->subgraphs) {
      subgraph->attempt([&] { prepareWithSubgraphs(subgraph->graph, optimize); });
    }
  }
}

}  // namespace

Module loadModule(const ByteSource& source, bool optimize) {
  const LoadBudget budget(source.size);
  Module module = identifyFormat(source) == Format::Onnx ? Module(onnx::importModel(source))
                                                         : Module(tflite::importModel(source));
  for (Signature& signature : module.signatures) prepareWithSubgraphs(signature.graph, optimize);
  return module;
}

Format surveyModel(const ByteSource& source, const Surveyor& surveyor) {
  const Format format = identifyFormat(source);
  (format == Format::Onnx ? onnx::surveyModel : tflite::surveyModel)(source, surveyor);
  return format;
}

}  // namespace lanewise
