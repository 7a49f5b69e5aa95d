#include "kernels/depthwise.h"

#include <array>

#include "kernels/depthwise_3x3.h"
#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::unroll;

constexpr size_t kLanes = simd::kLanes<float>;
constexpr size_t kStrip = Depthwise::kStrip;

/// A few adjacent taps, and the input pixels that they pass over in one strip. A pixel in the
/// padding points at zeros, so the arithmetic has no edge cases.
struct TapRun {
  static constexpr size_t kMostColumns = 20;

  std::array<const float*, kMostColumns> pixels;
  const float* weights;
  size_t taps;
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

/// The weights of a run stay in registers while the input passes by, so an input is loaded once for
/// all the outputs that it feeds.
template <size_t Stride, size_t Taps>
[[gnu::always_inline]] inline void addRun(const TapRun& run, const Strip& strip, size_t channel,
                                          std::array<Floats, kStrip>& sums) {
  static_assert(columnsFor(Taps, Stride) <= TapRun::kMostColumns);
  std::array<Floats, Taps> weights{};
  const float* packed = run.weights + channel * strip.taps;
  unroll<Taps>([&]<size_t T> { weights[T] = simd::load(packed + T * kLanes); });
  unroll<columnsFor(Taps, Stride)>([&]<size_t C> {
    const Floats input = simd::load(run.pixels[C] + channel);
    unroll<Taps>([&]<size_t T> {
      constexpr size_t kPixel = (C - T) / Stride;
      if constexpr (C >= T && (C - T) % Stride == 0 && kPixel < kStrip) {
        sums[kPixel] = simd::multiplyAdd(input, weights[T], sums[kPixel]);
      }
    });
  });
}

/// Computes a strip, a vector of channels at a time. Each run has `Taps` or `OtherTaps` taps.
template <size_t Stride, size_t Taps, size_t OtherTaps = Taps>
[[gnu::noinline]] void convolveStrip(const Strip& strip) {
  for (size_t channel = 0; channel < strip.channels; channel += kLanes) {
    std::array<Floats, kStrip> sums{};
    sums.fill(simd::load(strip.bias + channel));
    for (const TapRun* run = strip.runs; run != strip.runsEnd; ++run) {
      if (Taps == OtherTaps || run->taps == Taps) {
        addRun<Stride, Taps>(*run, strip, channel, sums);
      } else {
        addRun<Stride, OtherTaps>(*run, strip, channel, sums);
      }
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
  /// Between the columns of a run's `pixels`, as a count of them.
  size_t stride;
  size_t taps;
  size_t otherTaps;
  void (*run)(const Strip&);

  /// The length of the next run, with this many taps of a line left.
  size_t nextRun(size_t left) const { return left % taps == 0 ? taps : otherTaps; }
};

template <size_t Stride, size_t Taps, size_t OtherTaps = Taps>
constexpr StripKernel kKernel{Stride, Taps, OtherTaps, convolveStrip<Stride, Taps, OtherTaps>};

StripKernel chooseKernel(const WindowAxis& width) {
  // One tap at a time serves any stride and dilation.
  if (width.dilation > 1 || width.stride > 2) return kKernel<1, 1>;
  const bool isStrided = width.stride == 2;
  if (width.kernel % 3 == 0) return isStrided ? kKernel<2, 3> : kKernel<1, 3>;
  if (width.kernel % 5 == 0) return isStrided ? kKernel<2, 5> : kKernel<1, 5>;
  // Any other width past three is a sum of threes and fours. Seven weights would spill registers.
  return !isStrided && width.kernel > 3 ? kKernel<1, 3, 4> : kKernel<1, 1>;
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

size_t Depthwise::workspaceBytes(const Window& window, size_t channels) {
  return checkedAdd(checkedMultiply(window.taps(), sizeof(TapRun)),
                    checkedMultiply(roundUp(channels, kLanes), sizeof(float)));
}

Depthwise::Depthwise(const Window& window, size_t channels, const float* input,
                     const Finish& finish, void* workspace)
    : window_(window),
      channels_(channels),
      input_(input),
      finish_(finish),
      zeros_(static_cast<float*>(workspace)) {
  std::fill_n(zeros_, roundUp(channels, kLanes), 0.0F);
  if (!finish_.bias) finish_.bias = zeros_;
}

void Depthwise::run(const float* weights, size_t line, Range xs, float* output) const {
  if (!suitsDepthwise3x3(window_, channels_)) return runStrips(weights, line, xs, output);
  const WindowAxis& width = window_.width;
  const ptrdiff_t firstColumn = width.position(xs.begin, 0);
  Depthwise3x3 run{.lines = {zeros_, zeros_, zeros_},
                   .padsBefore = firstColumn < 0,
                   .padsAfter = std::cmp_equal(width.position(xs.end - 1, 2), width.input),
                   .stride = width.stride,
                   .channels = channels_,
                   .weights = weights,
                   .finish = finish_,
                   .output = output,
                   .pixels = xs.size()};
  window_.forEachInputLine(line, [&](size_t inputLine, size_t firstTap) {
    run.lines[firstTap / 3] =
        input_ + (inputLine * width.input + firstColumn + run.padsBefore) * channels_;
    run.steps[firstTap / 3] = channels_;
  });
  depthwise3x3(run);
}

void Depthwise::runStrips(const float* weights, size_t line, Range xs, float* output) const {
  const WindowAxis& width = window_.width;
  const StripKernel kernel = chooseKernel(width);
  auto* const runs = reinterpret_cast<TapRun*>(zeros_ + roundUp(channels_, kLanes));
  TapRun* end = runs;
  window_.forEachInputLine(line, [&](size_t inputLine, size_t firstTap) {
    for (size_t tap = 0; tap < width.kernel; tap += end->taps, ++end) {
      end->taps = kernel.nextRun(width.kernel - tap);
      end->weights = weights + (firstTap + tap) * kLanes;
      end->line = input_ + inputLine * width.input * channels_;
      end->firstColumn = width.position(0, tap);
    }
  });

  Strip strip{.runs = runs,
              .runsEnd = end,
              .bias = finish_.bias,
              .channels = channels_,
              .taps = window_.taps(),
              .low = simd::splat(finish_.low),
              .high = simd::splat(finish_.high)};
  for (size_t x = xs.begin; x < xs.end; x += kStrip) {
    for (TapRun* run = runs; run != end; ++run) {
      aim(*run, static_cast<size_t>(run->firstColumn) + x * width.stride,
          width.stride / kernel.stride, columnsFor(run->taps, kernel.stride), width.input,
          channels_, zeros_);
    }
    strip.output = output + (x - xs.begin) * channels_;
    strip.pixels = xs.end - x;
    kernel.run(strip);
  }
}

}  // namespace lanewise::kernels
