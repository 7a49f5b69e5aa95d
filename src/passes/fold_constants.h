#pragma once

#include "graph/graph.h"

namespace lanewise::passes {

/// The outputs of `op` as new constants. None if an input is not constant, or if holding them
/// would take far more memory than the inputs do.
Values evaluateConstants(Graph& graph, const Operator& op, const Values& inputs,
                         size_t outputCount);

/// `Graph::add`, but a constant of any size if `evaluateConstants` gives one.
Value* addFolded(Graph& graph, OperatorPtr op, Values inputs);

}  // namespace lanewise::passes
