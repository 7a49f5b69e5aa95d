#include "kernels/resample.h"

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
constexpr size_t kLanes = simd::kLanes<float>;

void resampleLine(const Resampling& resampling, const float* input, float* output, Range indices) {
  const size_t taps = resampling.taps;
  const size_t inner = resampling.input.inner;
  for (size_t index = indices.begin; index < indices.end; ++index) {
    const size_t* __restrict sources = resampling.indices + index * taps;
    const float* __restrict weights = resampling.weights + index * taps;
    for (size_t i = 0; i < inner; i += kLanes) {
      Floats sum{};
      for (size_t tap = 0; tap < taps; ++tap) {
        sum = simd::multiplyAdd(simd::load(input + sources[tap] * inner + i),
                                simd::splat(weights[tap]), sum);
      }
      simd::storeFirst(output + index * inner + i, sum, inner - i);
    }
  }
}

/// The same for two taps, which stay in registers.
void interpolateLine(const Resampling& resampling, const float* input, float* output,
                     Range indices) {
  const size_t inner = resampling.input.inner;
  const size_t* sources = resampling.indices + 2 * indices.begin;
  const float* weights = resampling.weights + 2 * indices.begin;
  output += indices.begin * inner;
  for (size_t left = indices.size(); left > 0;
       --left, sources += 2, weights += 2, output += inner) {
    const float* first = input + sources[0] * inner;
    const float* second = input + sources[1] * inner;
    const Floats firstWeight = simd::splat(weights[0]);
    const Floats secondWeight = simd::splat(weights[1]);
    const auto mix = [&](size_t at) {
      return simd::multiplyAdd(simd::load(second + at), secondWeight,
                               simd::load(first + at) * firstWeight);
    };
    size_t at = 0;
    for (; at + 2 * kLanes <= inner; at += 2 * kLanes) {
      simd::store(output + at, mix(at));
      simd::store(output + at + kLanes, mix(at + kLanes));
    }
    for (; at < inner; at += kLanes) simd::storeFirst(output + at, mix(at), inner - at);
  }
}

}  // namespace

void resample(const Resampling& resampling, const float* input, float* output, Range units) {
  const size_t length = resampling.outputLength;
  const size_t inner = resampling.input.inner;
  forEachRow(units, length, [&](size_t outer, Range indices) {
    (resampling.taps == 2 ? interpolateLine : resampleLine)(
        resampling, input + outer * resampling.input.length * inner,
        output + outer * length * inner, indices);
  });
}

}  // namespace lanewise::kernels
