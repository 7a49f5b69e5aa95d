#pragma once

#include <vector>

#include "graph/graph.h"
#include "runtime/batching/rows.h"

namespace lanewise::batching {

/// What follows for the outputs of a node that is not dynamic, from what holds of its inputs, where
/// an absent one is null. It fails, with the reason, if nothing useful does.
std::vector<Fact> proveStep(const Node& node, std::span<const Fact* const> inputs, size_t count);

}  // namespace lanewise::batching
