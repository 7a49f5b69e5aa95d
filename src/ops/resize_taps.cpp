#include "ops/resize_taps.h"

#include <cmath>
#include <span>
#include <utility>

#include "base/size.h"
#include "kernels/resample.h"

namespace lanewise::ops {
namespace {

double sourcePosition(ResizeCoordinates coordinates, const AxisResize& axis, double index) {
  const double input = axis.input;
  const double output = axis.exactOutput;
  const double centred = (index + 0.5) * input / output;
  switch (coordinates) {
    case ResizeCoordinates::HalfPixel: return centred - 0.5;
    case ResizeCoordinates::HalfPixelSymmetric:
      return input / 2 * (1 - axis.output / output) + centred - 0.5;
    case ResizeCoordinates::PytorchHalfPixel: return axis.output > 1 ? centred - 0.5 : 0;
    case ResizeCoordinates::AlignCorners:
      return axis.output > 1 ? index * (input - 1) / (output - 1) : 0;
    case ResizeCoordinates::Asymmetric: return index * input / output;
    case ResizeCoordinates::HalfPixelForNearest: return centred;
    case ResizeCoordinates::CropAndResize:
      return (input - 1) *
             std::lerp(axis.cropStart, axis.cropEnd, axis.output > 1 ? index / (output - 1) : 0.5);
  }
  std::unreachable();
}

double nearest(NearestRounding rounding, const AxisResize& axis, double position) {
  // Scales are float32, so a position that is meant to be whole is only that exact.
  position = static_cast<float>(position);
  switch (rounding) {
    case NearestRounding::HalfDown: return std::ceil(position - 0.5);
    case NearestRounding::HalfUp: return std::floor(position + 0.5);
    case NearestRounding::Floor: return std::floor(position);
    case NearestRounding::Ceil: return std::ceil(position);
    case NearestRounding::FloorUnlessShrinking:
      return axis.exactOutput < axis.input ? std::ceil(position) : std::floor(position);
  }
  std::unreachable();
}

/// The triangle filter, or Keys' cubic.
double filterWeight(const Sampling& sampling, double x) {
  if (sampling.interpolation == Interpolation::Linear) return std::max(1 - x, 0.0);
  return x < 2 ? kernels::cubicWeight(sampling.cubicCoefficient, x) : 0;
}

}  // namespace

ResizeTaps resizeTaps(const Sampling& sampling, const AxisResize& axis) {
  const double last = axis.input - 1;
  const auto inside = [last](double index) {
    return index > 0 ? static_cast<size_t>(std::min(index, last)) : 0;
  };
  const bool interpolates = sampling.interpolation != Interpolation::Nearest;
  const double stretch = sampling.antialias ? std::max(axis.input / axis.exactOutput, 1.0) : 1;
  const double radius =
      std::ceil((sampling.interpolation == Interpolation::Cubic ? 2 : 1) * stretch);

  ResizeTaps result{.taps = interpolates ? checkedSize(static_cast<uint64_t>(2 * radius)) : 1};
  result.indices.reserve(checkedMultiply(axis.output, result.taps));
  for (size_t index = 0; index < axis.output; ++index) {
    const double position = sourcePosition(sampling.coordinates, axis, index);
    if (sampling.coordinates == ResizeCoordinates::CropAndResize &&
        (position < 0 || static_cast<float>(position) > last)) {
      result.outside.push_back(index);
    }
    if (!interpolates) {
      result.indices.push_back(inside(nearest(sampling.rounding, axis, position)));
      continue;
    }
    float total = 0;
    for (size_t tap = 0; tap < result.taps; ++tap) {
      const double source = std::floor(position) - radius + 1 + tap;
      const bool dropped = sampling.excludeOutside && (source < 0 || source > last);
      const double weight =
          dropped ? 0 : filterWeight(sampling, std::abs(source - position) / stretch);
      // A tap of no weight reads the nearest element, lest it bring in a neighbour's NaN.
      result.indices.push_back(inside(weight == 0 ? std::round(position) : source));
      total += result.weights.emplace_back(static_cast<float>(weight));
    }
    for (float& weight : std::span(result.weights).last(result.taps)) weight /= total;
  }
  return result;
}

}  // namespace lanewise::ops
