#include "kernels/pool.h"

#include <array>
#include <limits>
#include <span>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;

constexpr size_t kLanes = simd::kLanes<float>;
constexpr size_t kVectors = 4;

/// Pools one pixel. Its taps in each of `lines` are `taps` of them, `step` floats apart.
template <bool IsMax>
void poolPixel(std::span<const float* const> lines, size_t offset, size_t taps, size_t step,
               size_t channels, float scale, float* output) {
  for (size_t channel = 0; channel < channels; channel += kVectors * kLanes) {
    std::array<Floats, kVectors> results{};
    if (IsMax) results.fill(simd::splat(-std::numeric_limits<float>::infinity()));
    for (const float* line : lines) {
      const float* input = line + offset + channel;
      for (size_t tap = 0; tap < taps; ++tap, input += step) {
        simd::unroll<kVectors>([&]<size_t V> {
          const Floats value = simd::load(input + V * kLanes);
          results[V] = IsMax ? simd::maximum(results[V], value) : results[V] + value;
        });
      }
    }
    simd::unroll<kVectors>([&]<size_t V> {
      if (const size_t at = channel + V * kLanes; at < channels) {
        simd::storeFirst(output + at, IsMax ? results[V] : results[V] * scale, channels - at);
      }
    });
  }
}

/// As a float, because the product over three axes can overflow a `size_t`.
float paddedTaps(const WindowAxis& axis, size_t outputIndex) {
  const ptrdiff_t end = static_cast<ptrdiff_t>(axis.input) + axis.padAfter;
  return static_cast<float>(axis.tapsWithin(outputIndex, -axis.padBefore, end).size());
}

}  // namespace

size_t poolWorkspaceBytes(const Window& window) {
  return checkedMultiply(std::min(window.depth.kernel, window.depth.input),
                         std::min(window.height.kernel, window.height.input), sizeof(float*));
}

void pool(Pooling pooling, const Window& window, size_t channels, const float* input, float* output,
          void* workspace, Range lines) {
  const auto& [batch, depth, height, width] = window;
  auto* const inputLines = static_cast<const float**>(workspace);
  for (size_t line = lines.begin; line < lines.end; ++line) {
    size_t count = 0;
    window.forEachInputLine(line, [&](size_t inputLine, size_t /*firstTap*/) {
      inputLines[count++] = input + inputLine * width.input * channels;
    });
    const float paddedLines = paddedTaps(depth, line / height.output % depth.output) *
                              paddedTaps(height, line % height.output);
    for (size_t x = 0; x < width.output; ++x) {
      const Range taps = width.taps(x);
      const float divisor = pooling == Pooling::AverageWithPadding
                                ? paddedLines * paddedTaps(width, x)
                                : static_cast<float>(count * taps.size());
      (pooling == Pooling::Max
           ? poolPixel<true>
           : poolPixel<false>)({inputLines, count},
                               static_cast<size_t>(width.position(x, taps.begin)) * channels,
                               taps.size(), width.dilation * channels, channels, 1.0F / divisor,
                               output + (line * width.output + x) * channels);
    }
  }
}

}  // namespace lanewise::kernels
