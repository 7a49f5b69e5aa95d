#pragma once

#include <vector>

#include "graph/dim.h"
#include "kernels/window.h"

namespace lanewise::ops {

enum class AutoPad : uint8_t {
  /// Use `pads`.
  Explicit,
  /// Pad so that the output is the input over the stride, with any odd one after or before.
  SameUpper,
  SameLower,
};

/// How a window slides over a channels-last image. An empty list means ones, or zeros for `pads`.
struct WindowAttributes {
  std::vector<int64_t> strides;
  std::vector<int64_t> dilations;
  /// Before each axis, then after each axis.
  std::vector<int64_t> pads;
  AutoPad autoPad = AutoPad::Explicit;
  /// Keep a last window that hangs over the end.
  bool ceilMode = false;
};

/// One axis of a window, on dimensions that may be symbolic.
struct SlidingAxis {
  SlidingAxis(const WindowAttributes& window, size_t axis, const Dims& kernel);

  Dim outputLength(Dim input) const;
  /// Automatic padding is whatever it takes to get `output` from `input`.
  kernels::WindowAxis bind(size_t input, size_t output) const;

  Dim kernel;
  int64_t stride;
  int64_t dilation;
  /// From the first tap to the last, inclusive.
  Dim span;
  int64_t padBefore;
  int64_t padAfter;
  AutoPad autoPad;
  bool ceilMode;
};

/// The spatial part of [batch, spatial..., channels], checked to have one to three axes.
Dims spatialDims(const Dims& image);

/// The shape that a window makes of `image`, with the channels unchanged.
Dims slideOver(const WindowAttributes& window, const Dims& image, const Dims& kernel);

kernels::Window bindWindow(const WindowAttributes& window, const Shape& input, const Shape& output,
                           const Dims& kernel);

}  // namespace lanewise::ops
