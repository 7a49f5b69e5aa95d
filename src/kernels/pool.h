#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/window.h"

namespace lanewise::kernels {

enum class Pooling : uint8_t {
  Max,
  /// Divides by the taps that land on the input.
  Average,
  /// Divides by the taps that land on the input or on its stated padding.
  AverageWithPadding,
};

size_t poolWorkspaceBytes(const Window& window);

/// A unit of work is one output line.
void pool(Pooling pooling, const Window& window, size_t channels, const float* input, float* output,
          void* workspace, Range lines);

}  // namespace lanewise::kernels
