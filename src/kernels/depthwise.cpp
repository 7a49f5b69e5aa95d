#include "kernels/depthwise.h"

#include <array>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::unroll;

constexpr size_t kLanes = simd::kLanes<float>;
/// Output pixels computed together. Enough sums to hide the latency of a multiply-add.
constexpr size_t kStrip = 8;

/// A few adjacent taps, and the input pixels that they pass over in one strip. A pixel in the
/// padding points at zeros, so the arithmetic has no edge cases.
struct TapRun {
  static constexpr size_t kMostColumns = 20;

  std::array<const float*, kMostColumns> pixels;
  const float* weights;
  const float* line;
  /// The input column under the first tap, for output column zero.
  ptrdiff_t firstColumn;
};

struct Strip {
  const TapRun* runs;
  const TapRun* runsEnd;
  const float* bias;
  size_t channels;
  size_t taps;
  Floats low;
  Floats high;
  float* output;
  size_t pixels;
};

constexpr size_t columnsFor(size_t taps, size_t stride) { return (kStrip - 1) * stride + taps; }

/// Computes a strip, a vector of channels at a time. The `Taps` weights of a run stay in registers
/// while the input passes by, so an input is loaded once for all the outputs that it feeds.
template <size_t Taps, size_t Stride>
[[gnu::noinline]] void convolveStrip(const Strip& strip) {
  static_assert(columnsFor(Taps, Stride) <= TapRun::kMostColumns);
  for (size_t channel = 0; channel < strip.channels; channel += kLanes) {
    std::array<Floats, kStrip> sums{};
    sums.fill(simd::load(strip.bias + channel));
    for (const TapRun* run = strip.runs; run != strip.runsEnd; ++run) {
      std::array<Floats, Taps> weights{};
      const float* packed = run->weights + channel * strip.taps;
      unroll<Taps>([&]<size_t T> { weights[T] = simd::load(packed + T * kLanes); });
      unroll<columnsFor(Taps, Stride)>([&]<size_t C> {
        const Floats input = simd::load(run->pixels[C] + channel);
        unroll<Taps>([&]<size_t T> {
          constexpr size_t kPixel = (C - T) / Stride;
          if constexpr (C >= T && (C - T) % Stride == 0 && kPixel < kStrip) {
            sums[kPixel] = simd::multiplyAdd(input, weights[T], sums[kPixel]);
          }
        });
      });
    }

    float* output = strip.output + channel;
    const size_t step = strip.channels;
    const size_t pixels = strip.pixels;
    const Floats low = strip.low;
    const Floats high = strip.high;
    const auto storeSums = [&] [[gnu::always_inline]] (size_t lanes) {
      unroll<kStrip>([&]<size_t P> {
        if (P < pixels) simd::storeFirst(output, simd::clamp(sums[P], low, high), lanes);
        output += step;
      });
    };
    if (step - channel >= kLanes) [[likely]] {
      storeSums(kLanes);
    } else {
      storeSums(step - channel);
    }
  }
}

struct StripKernel {
  size_t taps;
  /// Between the columns of a run's `pixels`, as a count of them.
  size_t stride;
  void (*run)(const Strip&);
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
  // One tap at a time serves any stride and dilation.
  return {1, 1, convolveStrip<1, 1>};
}

/// Points a run at `count` input columns, `step` apart from `column` on.
void aim(TapRun& run, size_t column, size_t step, size_t count, size_t width, size_t channels,
         const float* zeros) {
  using Addresses = simd::Vector<uintptr_t>;
  constexpr size_t kAtOnce = simd::kLanes<uintptr_t>;
  Addresses columns = column + simd::laneIndices<Addresses>() * step;
  for (size_t at = 0; at < count; at += kAtOnce, columns += kAtOnce * step) {
    // A column in the left padding wraps around, so one comparison rejects both sides.
    const Addresses inside =
        reinterpret_cast<uintptr_t>(run.line) + columns * (channels * sizeof(float));
    simd::store(reinterpret_cast<uintptr_t*>(run.pixels.data() + at),
                columns < width ? inside : simd::splat(reinterpret_cast<uintptr_t>(zeros)));
  }
}

}  // namespace

size_t depthwiseWorkspaceBytes(const Window& window, size_t channels) {
  return checkedAdd(checkedMultiply(window.taps(), sizeof(TapRun)),
                    checkedMultiply(roundUp(channels, kLanes), sizeof(float)));
}

void depthwise(const Depthwise& problem, void* workspace, Range lines) {
  const WindowAxis& width = problem.window.width;
  const size_t channels = problem.channels;
  const StripKernel kernel = chooseKernel(width);
  auto* const zeros = static_cast<float*>(workspace);
  auto* const runs = reinterpret_cast<TapRun*>(std::fill_n(zeros, roundUp(channels, kLanes), 0.0F));
  Strip strip{.runs = runs,
              .bias = problem.finish.bias ? problem.finish.bias : zeros,
              .channels = channels,
              .taps = problem.window.taps(),
              .low = simd::splat(problem.finish.low),
              .high = simd::splat(problem.finish.high)};

  for (size_t line = lines.begin; line < lines.end; ++line) {
    TapRun* end = runs;
    problem.window.forEachInputLine(line, [&](size_t inputLine, size_t firstTap) {
      for (size_t tap = 0; tap < width.kernel; tap += kernel.taps, ++end) {
        end->weights = problem.weights + (firstTap + tap) * kLanes;
        end->line = problem.input + inputLine * width.input * channels;
        end->firstColumn = width.position(0, tap);
      }
    });
    strip.runsEnd = end;
    for (size_t x = 0; x < width.output; x += kStrip) {
      for (TapRun* run = runs; run != end; ++run) {
        aim(*run, static_cast<size_t>(run->firstColumn) + x * width.stride,
            width.stride / kernel.stride, columnsFor(kernel.taps, kernel.stride), width.input,
            channels, zeros);
      }
      strip.output = problem.output + (line * width.output + x) * channels;
      strip.pixels = width.output - x;
      kernel.run(strip);
    }
  }
}

}  // namespace lanewise::kernels
