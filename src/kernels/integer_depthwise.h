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
  /// 2 where some weights need nine bits, and are held as the sum of two bytes.
  size_t parts = 1;

  /// How many sets of lines it takes to cover the kernel.
  size_t bands() const { return divideUp(lines, productsPerLane(dot)); }
  /// Where the bands have room for one more line, two output lines can share them. The second
  /// takes a copy of the weights that is one line lower.
  size_t copies() const { return lines > 1 && lines % productsPerLane(dot) != 0 ? 2 : 1; }
  size_t bytes() const;

  /// Picks the fastest `dot` that is exact for these weights, which are taps x channels.
  void specialize(const ByteMatrix& weights);
};

void packDepthwiseLanes(const DepthwiseLanes& layout, const ByteMatrix& weights, std::byte* packed);

/// A convolution in which each channel sees only itself. The padding is the zero point.
struct IntegerDepthwise {
  Window window;
  Activations input;
  const std::byte* weights;
  DepthwiseLanes layout;
  /// From the first of the lines that are computed.
  SumTarget target;
};

size_t integerDepthwiseWorkspaceBytes(const DepthwiseLanes& layout, const Window& window);

void integerDepthwise(const IntegerDepthwise& problem, Range outputLines, std::byte* workspace);

}  // namespace lanewise::kernels
