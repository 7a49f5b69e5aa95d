#include "passes/weight_users.h"

#include <unordered_map>

#include "ops/integer_product.h"
#include "ops/weights.h"

namespace lanewise::passes {

std::vector<WeightUsers> groupByWeights(std::span<Graph* const> graphs) {
  std::vector<WeightUsers> groups;
  // Each graph has a value of its own for a shared constant, but they have the same bytes.
  std::unordered_map<const std::byte*, size_t> indices;
  const auto groupOf = [&](const TensorInfo& weights) -> WeightUsers& {
    if (const auto known = indices.find(weights.data); known != indices.end()) {
      WeightUsers& group = groups[known->second];
      const TensorInfo& first = group.front().node->inputs[1]->info;
      if (first.dtype == weights.dtype && first.dims == weights.dims) return group;
    }
    indices[weights.data] = groups.size();
    return groups.emplace_back();
  };
  for (Graph* graph : graphs) {
    graph->rewrite([&](Node& node) {
      if (!node.as<ops::WeightedOperator>() && !node.as<ops::IntegerProduct>()) return Values();
      const Value* weights = node.inputs[1];
      if (weights->isConstant() && node.outputs[0]->info.ranked) {
        groupOf(weights->info).emplace_back(graph, &node);
      }
      return Values();
    });
  }
  return groups;
}

}  // namespace lanewise::passes
