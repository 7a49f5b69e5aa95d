#include "formats/tflite/import.h"

#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"
#include "passes/passes.h"

namespace lanewise::tflite {
namespace {

AnnotationsPtr annotationsOf(const schema::Tensor& tensor) {
  auto quantization = quantizationOf(tensor);
  return quantization ? std::make_shared<Annotations>(std::move(quantization)) : nullptr;
}

/// CALL_ONCE comes before all else that a model does, so its subgraphs run at load.
std::vector<Tensor> initialState(Importer& importer) {
  Graph graph;
  Values state;
  for (size_t slot = 0; slot < importer.variables.count(); ++slot) {
    state.push_back(graph.constant(importer.variables.zeros(slot)));
  }
  for (const schema::SubGraph* subgraph : importer.file.subgraphs()) {
    for (const schema::Operator* op : itemsOf(subgraph->operators())) {
      if (importer.file.typeOf(*op) != "CALL_ONCE") continue;
      const int64_t callee = NodeContext::require(op->options_as_CallOnce()).subgraph();
      Scope(importer, callee, graph, state).lowerOperators();
    }
  }
  for (Value* value : state) graph.addOutput({.value = value});
  passes::foldConstants(graph);

  std::vector<Tensor> tensors;
  for (const Port& port : graph.outputs()) {
    if (!port.value->isConstant()) {
      fail(ErrorCode::Unsupported, "the first value of a variable cannot be computed at load");
    }
    tensors.push_back(port.value->info.tensor());
  }
  return tensors;
}

Graph importSignature(Importer& importer, const Entrance& signature) {
  Graph graph;
  Values state(importer.variables.count());
  Scope scope(importer, signature.subgraph, graph, state);
  const auto addInput = [&](Port port, const schema::Tensor& tensor) {
    port.declaredShape = declaredShape(tensor);
    port.annotations = annotationsOf(tensor);
    return graph.addInput(std::move(port), dtypeOf(tensor));
  };
  for (size_t slot = 0; slot < state.size(); ++slot) {
    state[slot] = addInput({.state = slot}, importer.variables.declaration(slot));
  }
  const Values before = state;
  for (const auto& [name, index] : signature.inputs) {
    scope.define(index, addInput({name}, scope.tensorAt(index)));
  }

  scope.lowerOperators();
  for (const auto& [name, index] : signature.outputs) {
    graph.addOutput({.name = name,
                     .value = scope.valueOf(index),
                     .annotations = annotationsOf(scope.tensorAt(index))});
  }
  for (size_t slot = 0; slot < state.size(); ++slot) {
    if (state[slot] != before[slot]) graph.addOutput({.value = state[slot], .state = slot});
  }
  return graph;
}

}  // namespace

void surveyModel(const ByteSource& source, const Surveyor& surveyor) {
  const ModelFile file(source);
  for (const schema::SubGraph* subgraph : file.subgraphs()) {
    for (const schema::Operator* op : itemsOf(subgraph->operators())) {
      surveyor.node(file.typeOf(*op), loweringOf(file.typeOf(*op)).lowering != nullptr);
    }
  }
  const Entrance& signature = file.signatures().front();
  for (const bool isInput : {true, false}) {
    for (const auto& [name, index] : isInput ? signature.inputs : signature.outputs) {
      const auto& tensor = itemAt(file.subgraph(signature.subgraph).tensors(), index, "tensor");
      surveyor.port(isInput, {.name = name, .declaredShape = declaredShape(tensor)},
                    dtypeIfSupported([&] { return dtypeOf(tensor); }));
    }
  }
}

Module importModel(const ByteSource& source) {
  const ModelFile file(source);
  checkSupport(file);
  Importer importer{file};
  Module module;
  module.initialState = initialState(importer);
  for (const Entrance& signature : file.signatures()) {
    module.signatures.emplace_back(signature.key, importSignature(importer, signature));
  }
  return module;
}

}  // namespace lanewise::tflite
