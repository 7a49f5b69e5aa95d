#pragma once

#include <span>
#include <vector>

#include "tensor/tensor.h"

namespace lanewise {

/// One call of a row of `ops/table.h`.
struct EagerCall {
  size_t row;
  std::span<const double> attributes;
  /// An optional input that is absent is null.
  std::span<const Tensor* const> inputs;
  size_t outputCount;
};

/// Appends the results to `results`. Inferring and planning cost more than a small operator does,
/// so a call that is like a recent one in all but its elements uses the same plan.
void runEagerly(const EagerCall& call, std::vector<Tensor>& results);

}  // namespace lanewise
