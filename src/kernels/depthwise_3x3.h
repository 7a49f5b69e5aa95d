#pragma once

#include <array>
#include <cstddef>

#include "kernels/finish.h"
#include "kernels/window.h"

// The commonest depthwise convolution, whose nine weights fit in registers.
namespace lanewise::kernels {

bool suitsDepthwise3x3(const Window& window, size_t channels);

/// A run of output pixels along one line.
struct Depthwise3x3 {
  /// For each line of the kernel, the first input pixel that it covers, and the floats to the next.
  /// A line in the padding stays on one pixel of zeros.
  std::array<const float*, 3> lines;
  std::array<size_t, 3> steps;
  /// Whether the first window begins in the padding, and whether the last ends in it.
  bool padsBefore;
  bool padsAfter;
  size_t stride;
  size_t channels;
  const float* weights;
  /// With a bias.
  Finish finish;
  float* output;
  size_t pixels;
};

void depthwise3x3(const Depthwise3x3& run);

}  // namespace lanewise::kernels
