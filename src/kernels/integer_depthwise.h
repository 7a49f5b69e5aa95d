#pragma once

#include "kernels/integer_product.h"
#include "kernels/window.h"

namespace lanewise::kernels {

/// Packed depthwise weights, less their zero points. A dot product needs its terms side by side, so
/// a lane holds one channel's weights for a few lines of the kernel, one under the other.
struct DepthwiseLanes {
  Dot dot = Dot::Shorts;
  /// The kernel's taps are `lines` x `width`.
  size_t lines = 0;
  size_t width = 0;
  size_t channels = 0;

  /// How many sets of lines it takes to cover the kernel.
  size_t bands() const { return divideUp(lines, productsPerLane(dot)); }
  size_t bytes() const;
};

/// The fastest that is exact for these weights, which are taps x channels.
Dot fastestDepthwiseDot(const ByteMatrix& weights, size_t taps, size_t channels);

void packDepthwiseLanes(const DepthwiseLanes& layout, const ByteMatrix& weights, std::byte* packed);

/// A convolution in which each channel sees only itself. The padding is the zero point.
struct IntegerDepthwise {
  Window window;
  Activations input;
  const std::byte* weights;
  DepthwiseLanes layout;
  SumTarget target;
};

size_t integerDepthwiseWorkspaceBytes(const DepthwiseLanes& layout, const Window& window);

void integerDepthwise(const IntegerDepthwise& problem, size_t outputLine, std::byte* workspace);

}  // namespace lanewise::kernels
