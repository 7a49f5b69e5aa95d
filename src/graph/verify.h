#pragma once

#include <string>

#include "graph/graph.h"

namespace lanewise {

/// Checks what importers and passes must uphold: every value is defined before it is used, and the
/// counts of uses are right. A failure is our own bug.
void verify(const Graph& graph);

/// One line for each node, as in `%2 = Conv(%0, %1): float32 [1, 8, 8, 16]`.
std::string print(const Graph& graph);

}  // namespace lanewise
