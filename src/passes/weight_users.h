#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

namespace lanewise::passes {

/// A product whose weights, its second input, are constant.
struct WeightUser {
  Graph* graph;
  Node* node;
};

/// The users of one constant. The branches of an If often share theirs.
using WeightUsers = std::vector<WeightUser>;

/// Packing a group at a time frees each weight before the next is touched, in all the graphs.
std::vector<WeightUsers> groupByWeights(std::span<Graph* const> graphs);

}  // namespace lanewise::passes
