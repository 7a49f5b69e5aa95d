#pragma once

#include <cstddef>

#include "base/size.h"
#include "tensor/shape.h"

namespace lanewise::kernels {

/// Keys' cubic filter with the coefficient `a`, at a distance `x` from 0 to 2.
template <class T>
T cubicWeight(T a, T x) {
  return x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : ((x - 5) * x + 8) * x * a - 4 * a;
}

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
