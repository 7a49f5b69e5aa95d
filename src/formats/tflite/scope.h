#pragma once

#include "formats/limits.h"
#include "formats/tflite/tensors.h"
#include "formats/tflite/variables.h"
#include "graph/graph.h"

namespace lanewise::tflite {

/// What all the scopes of one model share.
struct Importer {
  const ModelFile& file;
  const Variables variables{file};
  Constants constants{file};
  Expansion expansion;
};

/// One lowering of a subgraph into a graph: which value each of its tensors has so far.
class Scope {
 public:
  Scope(Importer& importer, int64_t subgraph, Graph& graph, Values& state);

  const schema::Tensor& tensorAt(int64_t index) const {
    return itemAt(subgraph_.tensors(), index, "tensor");
  }
  /// A tensor that nothing has defined yet is a constant.
  Value* valueOf(int64_t index);
  void define(int64_t index, Value* value);
  void assign(size_t slot, Value* value);
  /// The real numbers that `stored` stands for, if it is quantised as tensor `index` is.
  Value* dequantized(int64_t index, Value* stored);
  /// The reverse. Anything but floats for a quantised tensor is returned as it is.
  Value* quantized(int64_t index, Value* real) const;

  void lowerOperators();
  /// Lowers another subgraph into `target`, and returns its outputs.
  Values call(int64_t subgraph, Graph& target, const Values& inputs, Values& targetState) const;

  Importer& importer;
  Graph& graph;
  /// The current value of each variable, by slot.
  Values& state;

 private:
  /// Runs `action` on a tensor, and names it in any error.
  decltype(auto) withTensor(int64_t index, const auto& action) const;
  void lower(const schema::Operator& op);

  const schema::SubGraph& subgraph_;
  /// By tensor index.
  Values values_;
};

}  // namespace lanewise::tflite
