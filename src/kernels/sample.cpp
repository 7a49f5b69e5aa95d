#include "kernels/sample.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/mirror.h"
#include "kernels/resample.h"
#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

/// The pixels along one axis that a sample is made of.
struct Taps {
  std::array<size_t, 4> indices{};
  std::array<float, 4> weights{1};
  size_t count = 1;
};

/// output = combine(output, weight * pixel), in each channel.
void accumulate(float* output, const float* pixel, float weight, size_t channels,
                const auto& combine) {
  for (size_t at = 0; at < channels; at += simd::kLanes<float>) {
    const auto term = simd::load(pixel + at) * simd::splat(weight);
    simd::storeFirst(output + at, combine(simd::load(output + at), term), channels - at);
  }
}

[[gnu::noinline]] void addPixel(float* output, const float* pixel, float weight, size_t channels) {
  accumulate(output, pixel, weight, channels, std::plus());
}

[[gnu::noinline]] void maxPixel(float* output, const float* pixel, float weight, size_t channels) {
  accumulate(output, pixel, weight, channels, [](auto a, auto b) { return simd::maximum(a, b); });
}

/// The one that PyTorch and OpenCV use.
constexpr float kCubicCoefficient = -0.75F;

int64_t folded(Border border, int64_t index, int64_t length) {
  if (border == Border::Zeros || (index >= 0 && index < length)) return index;
  if (border == Border::Edge || length <= 1) return index < 0 ? 0 : length - 1;
  return mirroredIndex(index, length, border == Border::Symmetric);
}

[[gnu::noinline]] Taps tapsAt(Sampler sampler, float position, size_t length) {
  // This also turns NaN into a place far outside.
  constexpr float kFar = 0x1p40F;
  position = std::fmin(std::fmax(position, -kFar), kFar);
  const float anchor = sampler.taps == 1 ? std::nearbyint(position) : std::floor(position);
  const int first = sampler.taps == 4 ? -1 : 0;
  Taps taps{.count = 0};
  for (int step = first; step < first + static_cast<int>(sampler.taps); ++step) {
    const int64_t index = folded(sampler.border, static_cast<int64_t>(anchor) + step, length);
    if (index < 0 || std::cmp_greater_equal(index, length)) continue;
    const float distance = std::abs(position - anchor - static_cast<float>(step));
    taps.indices[taps.count] = static_cast<size_t>(index);
    taps.weights[taps.count++] = sampler.taps == 1   ? 1
                                 : sampler.taps == 2 ? 1 - distance
                                                     : cubicWeight(kCubicCoefficient, distance);
  }
  return taps;
}

/// Calls `visit(pixel, weight)` for each pair of taps.
void forEachTap(const Taps& rows, const Taps& columns, size_t width, const auto& visit) {
  for (size_t y = 0; y < rows.count; ++y) {
    for (size_t x = 0; x < columns.count; ++x) {
      visit(rows.indices[y] * width + columns.indices[x], rows.weights[y] * columns.weights[x]);
    }
  }
}

/// One side of a box, cut into bins.
class Side {
 public:
  Side(const Regions& regions, float low, float high, size_t bins, size_t length)
      : start_(low * regions.scale), length_(length) {
    float extent = high * regions.scale - start_;
    if (regions.pooling == RegionPooling::MaxOfPixels) {
      start_ = std::round(start_);
      extent = std::round(high * regions.scale) - start_ + 1;
    }
    if (regions.halfPixel) start_ -= 0.5F;
    step_ = (regions.halfPixel ? extent : std::max(extent, 1.0F)) / static_cast<float>(bins);
    samples_ = regions.samples > 0 ? static_cast<float>(regions.samples)
                                   : std::fmin(std::fmax(std::ceil(step_), 0.0F), 0x1p24F);
  }

  float samples() const { return samples_; }

  Range pixels(size_t bin) const {
    const auto edge = static_cast<float>(bin);
    // As a float, a great length may round up.
    const auto inside = [&](float position) { return std::min(clamped(position, end()), length_); };
    return {inside(start_ + std::floor(edge * step_)),
            inside(start_ + std::ceil((edge + 1) * step_))};
  }

  /// Leaves out those far outside the image, so that a huge box costs no more than the image.
  Range nearSamples(size_t bin) const {
    if (step_ <= 0) return {0, clamped(samples_, samples_)};
    const auto sampleAt = [&](float position) {
      return (position - startOf(bin)) / step_ * samples_;
    };
    return {clamped(sampleAt(-1) - 2, samples_), clamped(sampleAt(end()) + 2, samples_)};
  }

  /// None for a sample that is more than a pixel outside.
  Taps taps(size_t bin, size_t sample) const {
    const float position = startOf(bin) + (static_cast<float>(sample) + 0.5F) * step_ / samples_;
    if (!(position >= -1 && position <= end())) return {.count = 0};
    return tapsAt({.border = Border::Edge}, std::fmax(std::fmin(position, end() - 1), 0.0F),
                  length_);
  }

 private:
  static size_t clamped(float value, float most) {
    return static_cast<size_t>(std::fmin(std::fmax(value, 0.0F), most));
  }
  float end() const { return static_cast<float>(length_); }
  float startOf(size_t bin) const { return start_ + static_cast<float>(bin) * step_; }

  float start_;
  size_t length_;
  float step_;
  float samples_;
};

struct Bin {
  const Side& vertical;
  const Side& horizontal;
  size_t row;
  size_t column;
};

void poolPixels(const Bin& bin, const Shape& shape, const float* image, float* output) {
  const Range rows = bin.vertical.pixels(bin.row);
  const Range columns = bin.horizontal.pixels(bin.column);
  const bool isEmpty = rows.begin >= rows.end || columns.begin >= columns.end;
  std::fill_n(output, shape[2], isEmpty ? 0 : -INFINITY);
  for (size_t y = rows.begin; y < rows.end; ++y) {
    for (size_t x = columns.begin; x < columns.end; ++x) {
      maxPixel(output, image + (y * shape[1] + x) * shape[2], 1, shape[2]);
    }
  }
}

void poolSamples(bool takesMax, const Bin& bin, const Shape& shape, const float* image,
                 float* output) {
  const size_t channels = shape[2];
  const float samples = bin.vertical.samples() * bin.horizontal.samples();
  const Range rows = bin.vertical.nearSamples(bin.row);
  const Range columns = bin.horizontal.nearSamples(bin.column);
  float inside = 0;
  std::fill_n(output, channels, takesMax ? -INFINITY : 0);
  for (size_t y = rows.begin; y < rows.end; ++y) {
    const Taps down = bin.vertical.taps(bin.row, y);
    for (size_t x = columns.begin; x < columns.end; ++x) {
      const Taps across = bin.horizontal.taps(bin.column, x);
      inside += down.count > 0 && across.count > 0 ? 1 : 0;
      forEachTap(down, across, shape[1], [&](size_t pixel, float weight) {
        if (takesMax) return maxPixel(output, image + pixel * channels, weight, channels);
        addPixel(output, image + pixel * channels, weight / samples, channels);
      });
    }
  }
  // A sample outside the image counts as zero.
  if (takesMax && (inside < samples || samples == 0)) {
    std::transform(output, output + channels, output, [](float x) { return std::max(x, 0.0F); });
  }
}

}  // namespace

void samplePoints(Sampler sampler, const Shape& shape, const float* image, const float* points,
                  float* output, size_t count) {
  const size_t rank = shape.size() - 1;
  const size_t channels = shape.back();
  const size_t width = shape[rank - 1];
  const size_t planeSize = rank > 1 ? shape[rank - 2] * width : width;
  std::fill_n(output, count * channels, 0.0F);
  std::array<Taps, 3> axes;
  for (; count > 0; --count, output += channels) {
    for (size_t axis = 0; axis < rank; ++axis) {
      axes[axes.size() - rank + axis] = tapsAt(sampler, *points++, shape[axis]);
    }
    for (size_t z = 0; z < axes[0].count; ++z) {
      const float* plane = image + axes[0].indices[z] * planeSize * channels;
      forEachTap(axes[1], axes[2], width, [&](size_t pixel, float weight) {
        addPixel(output, plane + pixel * channels, axes[0].weights[z] * weight, channels);
      });
    }
  }
}

void poolRegion(const Regions& regions, const Shape& shape, const float* image, const float* box,
                float* output) {
  const Side vertical(regions, box[1], box[3], regions.height, shape[0]);
  const Side horizontal(regions, box[0], box[2], regions.width, shape[1]);
  for (size_t index = 0; index < regions.height * regions.width; ++index, output += shape[2]) {
    const Bin bin{vertical, horizontal, index / regions.width, index % regions.width};
    if (regions.pooling == RegionPooling::MaxOfPixels) {
      poolPixels(bin, shape, image, output);
    } else {
      poolSamples(regions.pooling == RegionPooling::MaxOfSamples, bin, shape, image, output);
    }
  }
}

}  // namespace lanewise::kernels
