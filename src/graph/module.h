#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace lanewise {

/// One way to call a model.
struct Signature {
  /// Empty if the file gives it none.
  std::string name;
  Graph graph;
};

/// All that a model's file describes.
struct Module {
  Module() = default;
  explicit Module(Graph only) { signatures.emplace_back("", std::move(only)); }

  /// The first is the default.
  std::vector<Signature> signatures;
  /// The values that last from one run to the next, which `Port::state` indexes.
  std::vector<Tensor> initialState;
};

}  // namespace lanewise
