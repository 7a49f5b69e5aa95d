#pragma once

#include <cstddef>
#include <span>

#include "kernels/function.h"

namespace lanewise::kernels {

/// A row of elements, or one element that stands for a whole row.
struct RowOperand {
  const void* data = nullptr;
  bool repeats = false;
  /// The bytes to its next row, where a call takes several.
  size_t rowStep = 0;
};

/// One link of a chain: a function of the running value and, if it is binary, of one operand.
struct ChainStep {
  Function function;
  double alpha = 0;
  double beta = 0;
  /// The running value is the second argument, and the operand the first.
  bool swapped = false;

  bool isBinary() const { return traitsOf(function).arity == 2; }
};

/// Runs `steps` over a row of a hub type, small enough to stay in the nearest cache. The binary
/// steps take `operands` in turn. `output` may be `input`. Every function must be defined on `hub`.
/// Several rows of the output follow one another.
void runChain(std::span<const ChainStep> steps, DType hub, RowOperand input,
              const RowOperand* operands, void* output, size_t count, size_t rows = 1);

}  // namespace lanewise::kernels
