#pragma once

#include <bit>
#include <cmath>
#include <numbers>

#include "simd/integer.h"

// Vector transcendentals. The float versions are minimax fits in relative error, good to a few
// units in the last place. The double versions call the C library for each lane.
namespace lanewise::simd {

using Doubles = Vector<double>;

/// Horner's rule, from the highest power down.
template <float Highest, float... Lower>
Floats polynomial(Floats x) {
  Floats sum = constant<Highest>();
  ((sum = multiplyAdd(sum, x, constant<Lower>())), ...);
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
  const Floats shifted =
      multiplyAdd(x, constant<std::numbers::log2e_v<float>>(), constant<kRoundingShift>());
  const Floats whole = shifted - constant<kRoundingShift>();
  // ln 2 in two parts, the first short enough for an exact product.
  Floats rest = multiplyAdd(whole, constant<-0x1.62e4p-1F>(), x);
  rest = multiplyAdd(whole, constant<-0x1.7f7d1cp-20F>(), rest);
  return {
      polynomial<0.00829031473F, 0.04189793F, 0.166676362F, 0.499991495F, 0.999999707F, 1.0F>(rest),
      __builtin_bit_cast(Ints, shifted)};
}

inline Floats powerOfTwo(Ints exponent) {
  return __builtin_bit_cast(Floats, (exponent + constant<127>()) << 23);
}

}  // namespace detail

inline Floats exp(Floats x) {
  const auto [mantissa, lowBits] =
      detail::splitExp(clamp(x, constant<-104.0F>(), constant<89.0F>()));
  // Scaling in two halves reaches both the subnormals and infinity.
  const Ints exponent = (lowBits << 23) >> 23;
  const Ints half = exponent >> 1;
  return mantissa * detail::powerOfTwo(half) * detail::powerOfTwo(exponent - half);
}

/// A cheaper exp for x <= 0, which gives zero in place of a subnormal.
inline Floats expOfNegative(Floats x) {
  const auto [mantissa, exponent] = detail::splitExp(atLeast(x, constant<-88.0F>()));
  return mantissa * detail::powerOfTwo(exponent);
}

inline Floats tanh(Floats x) {
  // The fit passes 1 just inside this bound, so the last clamp saturates exactly.
  x = clamp(x, constant<-10.0F>(), constant<10.0F>());
  const Floats square = x * x;
  const Floats above =
      polynomial<1.33546818e-08F, 2.06090984e-05F, 0.00349558916F, 0.133810265F, 1.0F>(square);
  const Floats below =
      polynomial<7.77656702e-07F, 0.000328563646F, 0.0258769862F, 0.467143421F, 1.0F>(square);
  return clamp(x * above / below, constant<-1.0F>(), constant<1.0F>());
}

inline Floats erf(Floats x) {
  // As in tanh.
  x = clamp(x, constant<-4.5F>(), constant<4.5F>());
  const Floats square = x * x;
  const Floats above = polynomial<2.06646841e-06F, 0.000285063092F, 0.00373838123F, 0.0526681913F,
                                  0.18966763F, 1.12837915F>(square);
  const Floats below =
      polynomial<3.82700173e-05F, 0.00115738489F, 0.0149143473F, 0.113819293F, 0.501421342F, 1.0F>(
          square);
  return clamp(x * above / below, constant<-1.0F>(), constant<1.0F>());
}

/// `fit` in the lanes where it holds, and `exact(x)` in the rest. No lane's bits may depend on its
/// neighbours, which at a ragged edge are leftovers.
Floats orExactly(Floats fit, Ints holds, Floats x, const auto& exact) {
  if (allTrue(holds)) [[likely]]
    return fit;
  return holds ? fit : mapLanes(exact, x);
}

inline Floats log(Floats x) {
  // x = mantissa * 2^exponent, with the mantissa within a factor of sqrt(2) of 1.
  constexpr auto kLeastMantissa = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  const Ints exponent = (std::bit_cast<Ints>(x) - constant<kLeastMantissa>()) >> 23;
  const auto mantissa = std::bit_cast<Floats>(std::bit_cast<Ints>(x) - (exponent << 23));
  const Floats ratio = (mantissa - constant<1.0F>()) / (mantissa + constant<1.0F>());
  const Floats result =
      multiplyAdd(__builtin_convertvector(exponent, Floats), constant<std::numbers::ln2_v<float>>(),
                  ratio * polynomial<0.298721536F, 0.39977527F, 0.666667765F, 2.0F>(ratio * ratio));
  // Zeros, subnormals, negatives and what is not finite are rare.
  const Ints isNormal = (x >= constant<0x1p-126F>()) & (x <= constant<0x1.fffffep127F>());
  return orExactly(result, isNormal, x, [](double lane) { return std::log(lane); });
}

/// log(1 + x), for x from 0 to 1.
inline Floats logOfOnePlus(Floats x) {
  // The second term puts back what the sum rounded off.
  const Floats sum = x + constant<1.0F>();
  return log(sum) + (x - (sum - constant<1.0F>())) / sum;
}

/// The sine of x, or of x plus a quarter turn.
template <bool IsCosine>
Floats sine(Floats x) {
  // Within this bound, doubles have the digits to find how far x is from a zero of the curve.
  const Ints isSmall = __builtin_elementwise_abs(x) <= constant<0x1p20F>();
  using Wide [[gnu::vector_size(2 * kVectorBytes)]] = double;
  constexpr double kShift = IsCosine ? 0.5 : 0;
  const Wide wide = __builtin_convertvector(isSmall ? x : Floats{}, Wide);
  const Wide halfTurns = __builtin_elementwise_nearbyint(wide * std::numbers::inv_pi + kShift);
  // Pi in two parts, the first short enough for an exact product.
  const Wide zero = halfTurns - kShift;
  const Floats rest =
      __builtin_convertvector(wide - zero * 0x1.921fb54p1 - zero * 0x1.10b4611a62633p-29, Floats);
  const Floats square = rest * rest;
  const Floats size = multiplyAdd(
      rest * square,
      polynomial<2.60548148e-06F, -0.000198094749F, 0.00833306461F, -0.166666595F>(square), rest);
  const Ints isOdd = __builtin_convertvector(__builtin_convertvector(halfTurns, Floats), Ints)
                     << 31;
  const auto result = std::bit_cast<Floats>(std::bit_cast<Ints>(size) ^ isOdd);
  // The sine keeps the sign of a zero.
  return orExactly(IsCosine ? result : (x == 0 ? x : result), isSmall, x,
                   [](double lane) { return IsCosine ? std::cos(lane) : std::sin(lane); });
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

/// One over the sigmoid, which is infinite where that would be subnormal.
inline Floats onePlusExpOfMinus(Floats x) {
  const auto [mantissa, exponent] =
      detail::splitExp(clamp(-x, constant<-20.0F>(), constant<89.0F>()));
  return multiplyAdd(mantissa, detail::powerOfTwo(exponent), constant<1.0F>());
}

inline Doubles onePlusExpOfMinus(Doubles x) { return 1 + exp(-x); }

}  // namespace lanewise::simd
