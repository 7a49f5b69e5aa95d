#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/size.h"

namespace lanewise::kernels {

/// An output index lies between two input indices, `weight` of the way to the second.
struct Between {
  size_t first;
  size_t second;
  float weight;
};

/// How RGBA pixels become three float channels.
struct PixelLayout {
  /// Of the whole output.
  size_t height;
  size_t width;
  /// Where the picture goes. The rest is `fill`.
  Range rows;
  Range columns;
  bool channelsFirst;
  bool bgr;
  /// For each output channel: value = byte * scale + bias, and the byte of the border.
  std::array<float, 3> scale;
  std::array<float, 3> bias;
  std::array<float, 3> fill;
};

/// Resizes bilinearly, normalises and lays out in one pass. A unit of work is one output row.
/// `rows` and `columns` hold an entry for each index of the picture.
void samplePixels(const PixelLayout& layout, std::span<const Between> rows,
                  std::span<const Between> columns, const uint32_t* pixels, size_t pixelsPerRow,
                  float* output, Range units);

}  // namespace lanewise::kernels
