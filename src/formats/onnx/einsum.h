#pragma once

#include "ops/term.h"

namespace lanewise::onnx {

/// NumPy's einsum, as transposes, sums and matrix products of the operands from left to right.
ops::Term einsum(std::string_view equation, std::span<const ops::Term> operands);

}  // namespace lanewise::onnx
