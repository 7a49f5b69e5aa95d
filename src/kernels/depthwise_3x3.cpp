#include "kernels/depthwise_3x3.h"

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::unroll;

constexpr size_t kLanes = simd::kLanes<float>;

/// Slides along the line for one vector of channels. Each input is loaded once, and added to all
/// the sums whose windows cover it.
template <size_t Stride>
[[gnu::noinline]] void slide(const Depthwise3x3& run) {
  const size_t channels = run.channels;
  const std::array<size_t, 3> steps = run.steps;
  const Floats low = simd::splat(run.finish.low);
  const Floats high = simd::splat(run.finish.high);
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    std::array<Floats, 9> weights{};
    unroll<9>([&]<size_t T> { weights[T] = simd::load(run.weights + channel * 9 + T * kLanes); });
    std::array<const float*, 3> lines{};
    unroll<3>([&]<size_t Y> { lines[Y] = run.lines[Y] + channel; });
    const float* bias = run.finish.bias + channel;
    float* output = run.output + channel;

    // Takes the next column of the input, for the sums that have it on their left, in their middle
    // and on their right.
    const auto addColumn = [&] [[gnu::always_inline]] (Floats * left, Floats * middle,
                                                       Floats * right) {
      const std::array sums{left, middle, right};
      unroll<3>([&]<size_t Y> {
        const Floats input = simd::load(lines[Y]);
        lines[Y] += steps[Y];
        unroll<3>([&]<size_t X> {
          if (sums[X]) *sums[X] = simd::multiplyAdd(input, weights[3 * Y + X], *sums[X]);
        });
      });
    };
    const auto emit = [&] [[gnu::always_inline]] (Floats sum) {
      simd::store(output, simd::clamp(sum, low, high));
      output += channels;
    };

    Floats oldest = simd::load(bias);
    Floats older = oldest;
    if (!run.padsBefore) addColumn(&oldest, nullptr, nullptr);
    if (Stride == 1) addColumn(&older, &oldest, nullptr);
    for (size_t left = run.pixels - run.padsAfter; left > 0; --left) {
      if (Stride == 2) addColumn(nullptr, &oldest, nullptr);
      Floats newest = simd::load(bias);
      addColumn(&newest, Stride == 1 ? &older : nullptr, &oldest);
      emit(oldest);
      oldest = Stride == 1 ? older : newest;
      older = newest;
    }
    if (!run.padsAfter) continue;
    if (Stride == 2) addColumn(nullptr, &oldest, nullptr);
    emit(oldest);
  }
}

}  // namespace

bool suitsDepthwise3x3(const Window& window, size_t channels) {
  const WindowAxis& width = window.width;
  // Wide pixels lie too far apart for the processor to fetch them ahead, unless there are few.
  const bool staysInCache = channels <= 48 || width.input * channels <= 2048;
  const bool middlesAreInside =
      width.position(0, 1) >= 0 && std::cmp_less(width.position(width.output - 1, 1), width.input);
  return window.taps() == 9 && window.height.kernel == 3 && width.kernel == 3 &&
         width.dilation == 1 && width.stride <= 2 && middlesAreInside && channels % kLanes == 0 &&
         staysInCache;
}

void depthwise3x3(const Depthwise3x3& run) { (run.stride == 1 ? slide<1> : slide<2>)(run); }

}  // namespace lanewise::kernels
