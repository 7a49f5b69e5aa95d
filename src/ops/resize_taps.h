#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Which input indices feed each output index of a resized axis, and by how much.
namespace lanewise::ops {

enum class Interpolation : uint8_t { Nearest, Linear, Cubic };

/// How an output index maps to a place in the input. The names are ONNX's.
enum class ResizeCoordinates : uint8_t {
  HalfPixel,
  HalfPixelSymmetric,
  PytorchHalfPixel,
  AlignCorners,
  Asymmetric,
  HalfPixelForNearest,
  CropAndResize,
};

enum class NearestRounding : uint8_t { HalfDown, HalfUp, Floor, Ceil, FloorUnlessShrinking };

struct Sampling {
  Interpolation interpolation = Interpolation::Nearest;
  ResizeCoordinates coordinates = ResizeCoordinates::HalfPixel;
  NearestRounding rounding = NearestRounding::HalfDown;
  double cubicCoefficient = -0.75;
  /// Drop the taps outside the input, where they would otherwise repeat its edge.
  bool excludeOutside = false;
  /// Widen the filter when shrinking.
  bool antialias = false;
};

struct AxisResize {
  size_t input = 0;
  size_t output = 0;
  /// The output's length before it was rounded to a whole number.
  double exactOutput = 0;
  /// For CropAndResize, as fractions of the input.
  double cropStart = 0;
  double cropEnd = 1;
};

struct ResizeTaps {
  /// Entries in `indices` and `weights` for each output index.
  size_t taps = 1;
  std::vector<size_t> indices;
  std::vector<float> weights;
  /// For CropAndResize, the output indices that fall outside the input.
  std::vector<size_t> outside;
};

/// The input is not empty.
ResizeTaps resizeTaps(const Sampling& sampling, const AxisResize& axis);

}  // namespace lanewise::ops
