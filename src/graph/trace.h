#pragma once

#include "graph/operator.h"

namespace lanewise {

/// Follows symbolic elements through an operator that only moves them, such as the Gather and
/// Concat that build the target of a Reshape. Outputs whose elements are all numbers get data.
void traceElements(const Operator& op, Inputs inputs, Outputs outputs);

/// The elements of a short integer tensor, each as far as it is known. Empty for other tensors.
std::vector<Dim> tracedElements(const TensorInfo& info);

}  // namespace lanewise
