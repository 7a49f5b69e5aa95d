#pragma once

#include <cstddef>

#include "base/size.h"

namespace lanewise::kernels {

/// A tensor of this size does not stay in the second-level cache from one step to the next.
inline constexpr size_t kUncachedBytes = 512 * 1024;

/// How a sliding window moves along one axis. The padded length fits `kMaxSize`.
struct WindowAxis {
  size_t input = 1;
  size_t output = 1;
  size_t kernel = 1;
  size_t stride = 1;
  size_t dilation = 1;
  ptrdiff_t padBefore = 0;
  ptrdiff_t padAfter = 0;

  /// Whether this is only a stand-in for an axis that the image lacks.
  bool isAbsent() const { return input == 1 && output == 1 && kernel == 1 && padBefore == 0; }

  /// The input index under a tap. It is out of range in the padding.
  ptrdiff_t position(size_t outputIndex, size_t tap) const {
    return static_cast<ptrdiff_t>(outputIndex * stride + tap * dilation) - padBefore;
  }

  /// The taps whose position is in [`low`, `high`).
  Range tapsWithin(size_t outputIndex, ptrdiff_t low, ptrdiff_t high) const {
    const auto tapsBefore = [&](ptrdiff_t limit) {
      const auto gap =
          static_cast<size_t>(std::max<ptrdiff_t>(limit - position(outputIndex, 0), 0));
      return std::min(dilation == 1 ? gap : divideUp(gap, dilation), kernel);
    };
    return {tapsBefore(low), tapsBefore(high)};
  }

  /// Whether no window of these outputs reaches into the padding.
  bool isInside(Range outputs) const {
    return position(outputs.begin, 0) >= 0 &&
           std::cmp_less(position(outputs.end - 1, kernel - 1), input);
  }

  /// The part of a run of positions that is on the input.
  Range clip(ptrdiff_t begin, ptrdiff_t end) const {
    const auto within = [&](ptrdiff_t at) {
      return std::min<size_t>(std::max<ptrdiff_t>(at, 0), input);
    };
    return {within(begin), within(end)};
  }

  /// From the first input that these outputs may read to the last.
  Range inputsOf(Range outputs) const {
    return clip(position(outputs.begin, 0), position(outputs.end - 1, kernel - 1) + 1);
  }

  /// The taps that land on the input.
  Range taps(size_t outputIndex) const {
    return tapsWithin(outputIndex, 0, static_cast<ptrdiff_t>(input));
  }
};

/// A window over channels-last images. Images of fewer than three axes have leading axes of one.
///
/// A *line* is one run of pixels along the width. Lines are numbered through the whole batch.
struct Window {
  size_t batch = 1;
  WindowAxis depth;
  WindowAxis height;
  WindowAxis width;

  size_t taps() const { return depth.kernel * height.kernel * width.kernel; }
  size_t outputLines() const { return batch * depth.output * height.output; }
  size_t outputPixels() const { return outputLines() * width.output; }
  size_t inputLines() const { return batch * depth.input * height.input; }

  /// Calls `visit(inputLine, firstTap)` for each line of the kernel that lands on the input.
  void forEachInputLine(size_t outputLine, const auto& visit) const {
    const size_t y = outputLine % height.output;
    const size_t z = outputLine / height.output % depth.output;
    const size_t image = outputLine / height.output / depth.output;
    const Range depthTaps = depth.taps(z);
    const Range heightTaps = height.taps(y);
    for (size_t tapZ = depthTaps.begin; tapZ < depthTaps.end; ++tapZ) {
      const size_t plane = image * depth.input + static_cast<size_t>(depth.position(z, tapZ));
      for (size_t tapY = heightTaps.begin; tapY < heightTaps.end; ++tapY) {
        visit(plane * height.input + static_cast<size_t>(height.position(y, tapY)),
              (tapZ * height.kernel + tapY) * width.kernel);
      }
    }
  }
};

}  // namespace lanewise::kernels
