#pragma once

#include <limits>

namespace lanewise::kernels {

/// The part of an epilogue that is applied to sums while they are still in registers.
struct Finish {
  /// One for each column or channel. May be null.
  const float* bias = nullptr;
  /// Laid out like the result, and added after the bias. Only `gemm` takes one.
  const float* addend = nullptr;
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

}  // namespace lanewise::kernels
