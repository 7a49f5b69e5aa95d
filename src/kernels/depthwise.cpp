#include "kernels/depthwise.h"

#include <array>
#include <span>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::unroll;

constexpr size_t kLanes = simd::kLanes<float>;
/// Output pixels computed together. Enough sums to hide the latency of a multiply-add.
constexpr size_t kStrip = 8;

/// A few adjacent taps, with the input line that they slide along.
struct TapRun {
  const float* line;
  const float* weights;
  /// The input column under the first tap, for output column zero.
  ptrdiff_t firstColumn;
};

/// Computes up to `kStrip` pixels from output column `x` on, a vector of channels at a time.
///
/// Each run has `Taps` taps, which stay in registers while the input passes by, so an input is
/// loaded once for all the outputs that it feeds. With one tap the stride can be any.
template <size_t Taps, size_t Stride>
[[gnu::noinline]] void convolveStrip(const Depthwise& problem, std::span<const TapRun> runs,
                                     size_t x, float* output) {
  const WindowAxis& width = problem.window.width;
  const size_t channels = problem.channels;
  const size_t pixels = std::min(kStrip, width.output - x);
  const size_t columnStep = Taps == 1 ? width.stride : 1;
  const size_t taps = problem.window.taps();
  const size_t inputWidth = width.input;

  for (size_t channel = 0; channel < channels; channel += kLanes) {
    std::array<Floats, kStrip> sums{};
    if (const float* bias = problem.finish.bias) sums.fill(simd::load(bias + channel));

    for (const TapRun& run : runs) {
      std::array<Floats, Taps> weights{};
      unroll<Taps>(
          [&]<size_t T> { weights[T] = simd::load(run.weights + channel * taps + T * kLanes); });
      // A column in the left padding wraps around, so one comparison rejects both sides.
      size_t column = static_cast<size_t>(run.firstColumn) + x * width.stride;
      size_t offset = column * channels + channel;
      unroll<(kStrip - 1) * Stride + Taps>([&]<size_t C> {
        if (column < inputWidth) [[likely]] {
          const Floats input = simd::load(run.line + offset);
          unroll<Taps>([&]<size_t T> {
            constexpr size_t kPixel = (C - T) / Stride;
            if constexpr (C >= T && (C - T) % Stride == 0 && kPixel < kStrip) {
              sums[kPixel] = simd::multiplyAdd(input, weights[T], sums[kPixel]);
            }
          });
        }
        column += columnStep;
        offset += columnStep * channels;
      });
    }

    const Floats low = simd::splat(problem.finish.low);
    const Floats high = simd::splat(problem.finish.high);
    unroll<kStrip>([&]<size_t P> {
      if (P < pixels) [[likely]] {
        simd::storeFirst(output + P * channels + channel, simd::clamp(sums[P], low, high),
                         channels - channel);
      }
    });
  }
}

struct StripKernel {
  size_t taps;
  size_t stride;
  void (*run)(const Depthwise&, std::span<const TapRun>, size_t, float*);
};

StripKernel chooseKernel(const WindowAxis& width) {
  static constexpr std::array<StripKernel, 4> kKernels{{{3, 1, convolveStrip<3, 1>},
                                                        {3, 2, convolveStrip<3, 2>},
                                                        {5, 1, convolveStrip<5, 1>},
                                                        {5, 2, convolveStrip<5, 2>}}};
  for (const StripKernel& kernel : kKernels) {
    if (width.dilation == 1 && width.kernel % kernel.taps == 0 && width.stride == kernel.stride) {
      return kernel;
    }
  }
  return {1, width.stride, convolveStrip<1, 1>};
}

}  // namespace

size_t depthwiseWorkspaceBytes(const Window& window) {
  return checkedMultiply(window.taps(), sizeof(TapRun));
}

void depthwise(const Depthwise& problem, void* workspace, Range lines) {
  const WindowAxis& width = problem.window.width;
  const StripKernel kernel = chooseKernel(width);
  auto* const runs = static_cast<TapRun*>(workspace);
  for (size_t line = lines.begin; line < lines.end; ++line) {
    size_t count = 0;
    problem.window.forEachInputLine(line, [&](size_t inputLine, size_t firstTap) {
      for (size_t tap = 0; tap < width.kernel; tap += kernel.taps) {
        runs[count++] = {problem.input + inputLine * width.input * problem.channels,
                         problem.weights + (firstTap + tap) * kLanes, width.position(0, tap)};
      }
    });
    for (size_t x = 0; x < width.output; x += kStrip) {
      kernel.run(problem, {runs, count}, x,
                 problem.output + (line * width.output + x) * problem.channels);
    }
  }
}

}  // namespace lanewise::kernels
