#pragma once

#include <cstddef>

#include "kernels/finish.h"
#include "kernels/window.h"

namespace lanewise::kernels {

/// A convolution in which each channel sees only itself.
class Depthwise {
 public:
  /// Output pixels computed together. Enough sums to hide the latency of a multiply-add.
  static constexpr size_t kStrip = 8;

  static size_t workspaceBytes(const Window& window, size_t channels);

  Depthwise(const Window& window, size_t channels, const float* input, const Finish& finish,
            void* workspace);

  /// Writes pixels `xs` of one output line. The weights are taps x channels, in panels of
  /// `Panels::kDepthwiseWidth`.
  void run(const float* weights, size_t line, Range xs, float* output) const;

 private:
  void runStrips(const float* weights, size_t line, Range xs, float* output) const;

  Window window_;
  size_t channels_;
  const float* input_;
  Finish finish_;
  /// A pixel of padding, and then the rest of the workspace.
  float* zeros_;
};

}  // namespace lanewise::kernels
