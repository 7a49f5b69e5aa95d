#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace lanewise::batching {

/// A label for each axis of a tensor, as in an einsum.
using Labels = PerAxis<size_t>;
/// Of an axis whose elements the operator combines, reorders or tells apart by their position.
inline constexpr size_t kMixed = SIZE_MAX;

/// The axes along which an operator does the same thing at every index, reading only that index of
/// the inputs' axes with the same label.
struct AxisRule {
  std::vector<Labels> inputs;
  std::vector<Labels> outputs;
  /// An input that matters only through the shape of the output.
  std::optional<size_t> shapeInput;
};

/// For concrete shapes. Of an operator that has no rule, every input axis is mixed.
AxisRule axisRule(const Node& node, Inputs inputs, std::span<const TensorInfo> outputs);

}  // namespace lanewise::batching
