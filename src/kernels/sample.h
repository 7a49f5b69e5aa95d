#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.h"
#include "tensor/shape.h"

// Reading a channels-last image between its pixels.
namespace lanewise::kernels {

/// What lies outside the image.
enum class Border : uint8_t {
  Zeros,
  Edge,
  /// The image mirrored about its outermost pixels, or about their outer edges.
  Reflect,
  Symmetric,
};

struct Sampler {
  /// Along each axis: 1 for the nearest pixel, 2 for linear and 4 for cubic interpolation.
  size_t taps = 2;
  Border border = Border::Zeros;
};

/// `shape` is [one to three spatial axes..., channels]. A point has a coordinate for each spatial
/// axis, in pixels, and gives one output pixel.
void samplePoints(Sampler sampler, const Shape& shape, const float* image, const float* points,
                  float* output, size_t count);

enum class RegionPooling : uint8_t {
  /// Of a grid of bilinear samples.
  Average,
  /// Of the weighted pixels that those samples are sums of, which is how ONNX defines it.
  MaxOfSamples,
  /// Of the whole pixels that a bin touches, once the box is rounded.
  MaxOfPixels,
};

struct Regions {
  RegionPooling pooling;
  /// Of the grid of bins that each box is cut into.
  size_t height;
  size_t width;
  /// Along each side of a bin. Zero means one for each pixel.
  size_t samples = 0;
  /// Boxes have the centre of the first pixel at 0.5, and may be smaller than a pixel.
  bool halfPixel = false;
  /// From the coordinates of the boxes to pixels.
  float scale = 1;
};

/// `shape` is [height, width, channels], and `box` is left, top, right, bottom.
void poolRegion(const Regions& regions, const Shape& shape, const float* image, const float* box,
                float* output);

}  // namespace lanewise::kernels
