#pragma once

#include <cmath>
#include <numbers>

#include "simd/vector.h"

// Vector transcendentals. The float versions are minimax fits in relative error, good to a few
// units in the last place. The double versions call the C library for each lane.
namespace lanewise::simd {

using Doubles = Vector<double>;

/// Horner's rule, from the highest power down.
template <class... Rest>
Floats polynomial(Floats x, float highest, Rest... lower) {
  Floats sum = splat(highest);
  ((sum = multiplyAdd(sum, x, splat(lower))), ...);
  return sum;
}

namespace detail {

/// exp(x) = mantissa * 2^exponent.
struct SplitExp {
  Floats mantissa;
  /// Only the low nine bits count.
  Ints exponent;
};

inline SplitExp splitExp(Floats x) {
  // Adding this rounds to an integer, and leaves it in the low bits of the sum.
  constexpr float kRounder = 0x1.8p23F;
  const Floats shifted = multiplyAdd(x, splat(std::numbers::log2e_v<float>), splat(kRounder));
  const Floats whole = shifted - kRounder;
  // ln 2 in two parts, the first short enough for an exact product.
  Floats rest = multiplyAdd(whole, splat(-0x1.62e4p-1F), x);
  rest = multiplyAdd(whole, splat(-0x1.7f7d1cp-20F), rest);
  return {
      polynomial(rest, 0.00829031473F, 0.04189793F, 0.166676362F, 0.499991495F, 0.999999707F, 1.0F),
      __builtin_bit_cast(Ints, shifted)};
}

inline Floats powerOfTwo(Ints exponent) {
  return __builtin_bit_cast(Floats, (exponent + 127) << 23);
}

}  // namespace detail

inline Floats exp(Floats x) {
  const auto [mantissa, lowBits] = detail::splitExp(clamp(x, splat(-104.0F), splat(89.0F)));
  // Scaling in two halves reaches both the subnormals and infinity.
  const Ints exponent = (lowBits << 23) >> 23;
  const Ints half = exponent >> 1;
  return mantissa * detail::powerOfTwo(half) * detail::powerOfTwo(exponent - half);
}

/// A cheaper exp for x <= 0, which gives zero in place of a subnormal.
inline Floats expOfNegative(Floats x) {
  const auto [mantissa, exponent] = detail::splitExp(atLeast(x, splat(-88.0F)));
  return mantissa * detail::powerOfTwo(exponent);
}

inline Floats tanh(Floats x) {
  // The fit passes 1 just inside this bound, so the last clamp saturates exactly.
  x = clamp(x, splat(-10.0F), splat(10.0F));
  const Floats square = x * x;
  const Floats above =
      polynomial(square, 1.33546818e-08F, 2.06090984e-05F, 0.00349558916F, 0.133810265F, 1.0F);
  const Floats below =
      polynomial(square, 7.77656702e-07F, 0.000328563646F, 0.0258769862F, 0.467143421F, 1.0F);
  return clamp(x * above / below, splat(-1.0F), splat(1.0F));
}

inline Floats erf(Floats x) {
  // As in tanh.
  x = clamp(x, splat(-4.5F), splat(4.5F));
  const Floats square = x * x;
  const Floats above = polynomial(square, 2.06646841e-06F, 0.000285063092F, 0.00373838123F,
                                  0.0526681913F, 0.18966763F, 1.12837915F);
  const Floats below = polynomial(square, 3.82700173e-05F, 0.00115738489F, 0.0149143473F,
                                  0.113819293F, 0.501421342F, 1.0F);
  return clamp(x * above / below, splat(-1.0F), splat(1.0F));
}

inline Doubles exp(Doubles x) {
  return mapLanes([](double lane) { return std::exp(lane); }, x);
}
inline Doubles expOfNegative(Doubles x) { return exp(x); }
inline Doubles tanh(Doubles x) {
  return mapLanes([](double lane) { return std::tanh(lane); }, x);
}
inline Doubles erf(Doubles x) {
  return mapLanes([](double lane) { return std::erf(lane); }, x);
}

template <class V>
V sigmoid(V x) {
  // Working from -|x| keeps both tails accurate.
  const V small = expOfNegative(-__builtin_elementwise_abs(x));
  return (x < 0 ? small : splat<LaneOf<V>>(1)) / (1 + small);
}

}  // namespace lanewise::simd
