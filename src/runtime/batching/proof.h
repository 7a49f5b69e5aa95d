#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/batching/row_by_row.h"

namespace lanewise::batching {

/// One request's tensor for an input.
struct Sample {
  Tensor tensor;
  /// Of its rows. Without one, every request of the batch has this very value.
  std::optional<size_t> axis;
};

struct Proof {
  /// For each output, the axis that holds the rows one after another. None if all get the whole.
  std::vector<std::optional<size_t>> outputAxes;
  /// The proof holds only if these nodes run row by row.
  std::vector<Division> divisions;
};

/// Proves that a run on `count` rows, shaped like the samples', gives each what a run on it alone
/// would. Fails with the first obstacle.
Proof prove(const Graph& graph, std::span<const Sample> samples, size_t count);

/// If so, requests affect each other through their ranges unless a proof has divided the graph.
bool quantizesDynamically(const Graph& graph);

}  // namespace lanewise::batching
