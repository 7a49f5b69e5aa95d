#pragma once

#include <cstddef>

#include "kernels/finish.h"
#include "kernels/window.h"

namespace lanewise::kernels {

/// A convolution in which each channel sees only itself.
struct Depthwise {
  Window window;
  size_t channels;
  const float* input;
  /// Taps x channels, packed in panels of `Panels::kDepthwiseWidth`.
  const float* weights;
  Finish finish;
  float* output;
};

size_t depthwiseWorkspaceBytes(const Window& window, size_t channels);

/// A unit of work is one output line.
void depthwise(const Depthwise& problem, void* workspace, Range lines);

}  // namespace lanewise::kernels
