#include "kernels/integer_product.h"

#include <algorithm>
#include <array>

#include "kernels/integer_lanes.h"

namespace lanewise::kernels {
namespace {

/// Whether the host's instruction gives the true sum for the extremes of both operands.
template <Dot Kind>
bool isExactUpTo(int32_t lowWeight, int32_t highWeight) {
  const int32_t lowest = Kind == Dot::SignedBytes ? -128 : 0;
  const auto repeated = [](int32_t value) {
    // Volatile, so that the host computes this and not the compiler.
    const volatile auto byte = static_cast<uint8_t>(value);
    return __builtin_bit_cast(simd::Ints, simd::splat<uint8_t>(byte));
  };
  return std::ranges::all_of(std::array{lowWeight, highWeight}, [&](int32_t weight) {
    return std::ranges::all_of(std::array{lowest, lowest + 255}, [&](int32_t activation) {
      return DotProduct<Kind>()(repeated(weight), repeated(activation), {})[0] ==
             4 * weight * activation;
    });
  });
}

}  // namespace

Dot fastestDot(int32_t low, int32_t high) {
  if constexpr (simd::kHasByteDots) {
    using enum Dot;
    if (low < INT8_MIN || high > INT8_MAX) return Shorts;
    if (isExactUpTo<UnsignedBytes>(INT8_MIN, INT8_MAX)) return UnsignedBytes;
    if (isExactUpTo<SignedBytes>(INT8_MIN, INT8_MAX)) return SignedBytes;
    const bool areSmall = std::max(-low, high) <= kSmallWeight;
    if (areSmall && isExactUpTo<BytePairs>(-kSmallWeight, kSmallWeight)) return BytePairs;
  }
  return Dot::Shorts;
}

}  // namespace lanewise::kernels
