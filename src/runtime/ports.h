#pragma once

#include "graph/graph.h"

// Where a graph meets its caller.
namespace lanewise {

/// What passes through a port: one tensor, those of a sequence, or nothing for an absent optional.
using Payload = std::optional<std::vector<Tensor>>;

/// The shape to show users: what inference found, and else what the file declares. A dimension that
/// is proved equal to a named one of `inputs` takes that name, unless it has its own.
std::optional<std::vector<DeclaredDim>> publishedShape(const Port& port,
                                                       std::span<const Port> inputs = {});

/// Checks a tensor that is given for an input.
void checkFeed(const Port& input, DType dtype, const Shape& shape);

/// Checks a feed, of which an executor reads only the shapes and the elements.
TensorInfo toArgument(const Port& input, const Payload& feed);

/// A tensor gets the annotations of the port.
Payload toResult(const Port& output, const TensorInfo& value);

}  // namespace lanewise
