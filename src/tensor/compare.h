#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace lanewise {

enum class Equality : uint8_t {
  /// +0 equals -0, and NaN differs from itself.
  ByValue,
  /// The reverse on both counts.
  Bitwise,
};

/// Compares dtype, shape and annotations, and then the elements.
bool equals(const Tensor& a, const Tensor& b, Equality equality);

/// The same for tensors that are bitwise equal.
uint64_t bitwiseHash(const Tensor& tensor);

}  // namespace lanewise
