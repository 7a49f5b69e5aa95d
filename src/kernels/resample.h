#pragma once

#include <cstddef>

#include "base/size.h"
#include "tensor/shape.h"

namespace lanewise::kernels {

/// Resampling along one axis: each output index is a weighted sum of `taps` input indices.
struct Resampling {
  AxisSplit input;
  size_t outputLength;
  size_t taps;
  /// Both hold `taps` entries for each output index.
  const size_t* indices;
  const float* weights;
};

/// A unit of work is one (outer index, output index) pair.
void resample(const Resampling& resampling, const float* input, float* output, Range units);

}  // namespace lanewise::kernels
