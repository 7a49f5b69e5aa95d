#pragma once

#include <span>
#include <string_view>

#include "graph/operator.h"

// The operators that can be called by name, with their attributes as a list of numbers.
namespace lanewise::ops {

/// The row of an operator, or of one of `kFunctions`.
size_t findOperator(std::string_view name);

/// Each row of the table says in which order it reads `attributes`.
OperatorPtr makeOperator(size_t row, std::span<const double> attributes);

}  // namespace lanewise::ops
