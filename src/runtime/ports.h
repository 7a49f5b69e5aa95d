#pragma once

#include "graph/graph.h"

namespace lanewise {

/// The shape to show users: what inference found, and else what the file declares.
std::optional<std::vector<DeclaredDim>> publishedShape(const Port& port);

/// Checks a tensor that is given for an input.
void checkFeed(const Port& input, DType dtype, const Shape& shape);

}  // namespace lanewise
