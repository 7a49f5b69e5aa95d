#include "kernels/resample.h"

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

/// `Taps` is zero where only the run knows it.
template <size_t Taps>
void resampleLine(const Resampling& resampling, const float* input, float* output, Range indices) {
  const size_t taps = Taps == 0 ? resampling.taps : Taps;
  const size_t inner = resampling.input.inner;
  for (size_t index = indices.begin; index < indices.end; ++index) {
    const size_t* __restrict sources = resampling.indices + index * taps;
    const float* __restrict weights = resampling.weights + index * taps;
    for (size_t i = 0; i < inner; i += simd::kLanes<float>) {
      simd::Floats sum{};
      for (size_t tap = 0; tap < taps; ++tap) {
        sum = simd::multiplyAdd(simd::load(input + sources[tap] * inner + i),
                                simd::splat(weights[tap]), sum);
      }
      simd::storeFirst(output + index * inner + i, sum, inner - i);
    }
  }
}

}  // namespace

void resample(const Resampling& resampling, const float* input, float* output, Range units) {
  const size_t length = resampling.outputLength;
  const size_t inner = resampling.input.inner;
  forEachRow(units, length, [&](size_t outer, Range indices) {
    (resampling.taps == 2 ? resampleLine<2>
                          : resampleLine<0>)(resampling,
                                             input + outer * resampling.input.length * inner,
                                             output + outer * length * inner, indices);
  });
}

}  // namespace lanewise::kernels
