#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/function.h"
#include "simd/math.h"

// What each `Function` computes on a vector of a hub type. Truth comes out as 1 and 0 in that type.
namespace lanewise::kernels {

template <class V>
V truth(auto mask) {
  return mask ? simd::constant<simd::LaneOf<V>{1}>() : V{};
}

/// Whether float32 has a vector version of a function that `libraryFunction` gives.
constexpr bool hasFloatVersion(Function function) {
  using enum Function;
  return function == Log || function == Sin || function == Cos || function == Softplus;
}

/// The C library's version, for the functions that are too rare for a vector one in every type.
constexpr auto libraryFunction(Function function) -> double (*)(double) {
  using enum Function;
  switch (function) {
    case Expm1: return [](double x) { return std::expm1(x); };
    case Log: return [](double x) { return std::log(x); };
    case Log1p: return [](double x) { return std::log1p(x); };
    case Log2: return [](double x) { return std::log2(x); };
    case Log10: return [](double x) { return std::log10(x); };
    case Sin: return [](double x) { return std::sin(x); };
    case Cos: return [](double x) { return std::cos(x); };
    case Tan: return [](double x) { return std::tan(x); };
    case Asin: return [](double x) { return std::asin(x); };
    case Acos: return [](double x) { return std::acos(x); };
    case Atan: return [](double x) { return std::atan(x); };
    case Sinh: return [](double x) { return std::sinh(x); };
    case Cosh: return [](double x) { return std::cosh(x); };
    case Asinh: return [](double x) { return std::asinh(x); };
    case Acosh: return [](double x) { return std::acosh(x); };
    case Atanh: return [](double x) { return std::atanh(x); };
    case Softplus:
      return [](double x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::fabs(x))); };
    default: return nullptr;
  }
}

template <Function F, class V>
V applyToFloats(V x, V alpha, V beta) {
  using enum Function;
  using simd::clamp, simd::constant, simd::multiplyAdd;
  using T = simd::LaneOf<V>;
  constexpr T kHalf = 0.5;
  const V one = constant<T{1}>();
  if constexpr (F == Floor) return __builtin_elementwise_floor(x);
  if constexpr (F == Ceil) return __builtin_elementwise_ceil(x);
  if constexpr (F == Round) return __builtin_elementwise_nearbyint(x);
  if constexpr (F == Trunc) return __builtin_elementwise_trunc(x);
  if constexpr (F == Abs) return __builtin_elementwise_abs(x);
  if constexpr (F == Sqrt) return __builtin_elementwise_sqrt(x);
  if constexpr (F == Rsqrt) return one / __builtin_elementwise_sqrt(x);
  if constexpr (F == Reciprocal) return one / x;
  if constexpr (F == Exp) return simd::exp(x);
  if constexpr (F == Log) return simd::log(x);
  if constexpr (F == Sin || F == Cos) return simd::sine<F == Cos>(x);
  if constexpr (F == Softplus) {
    return simd::atLeast(x, V{}) + simd::logOfOnePlus(simd::exp(-__builtin_elementwise_abs(x)));
  }
  if constexpr (F == Tanh) return simd::tanh(x);
  if constexpr (F == Erf) return simd::erf(x);
  if constexpr (F == Sigmoid) return one / simd::onePlusExpOfMinus(x);
  if constexpr (F == Silu) return x / simd::onePlusExpOfMinus(x);
  if constexpr (F == HardSwish) {
    return x * clamp(multiplyAdd(x, constant<T{1} / 6>(), constant<kHalf>()), V{}, one);
  }
  if constexpr (F == Gelu) {
    return x * multiplyAdd(simd::erf(x * constant<kHalf * std::numbers::sqrt2_v<T>>()),
                           constant<kHalf>(), constant<kHalf>());
  }
  if constexpr (F == GeluTanh) {
    constexpr T kScale = std::numbers::sqrt2_v<T> * std::numbers::inv_sqrtpi_v<T>;
    const V inner = x * multiplyAdd(x * x, constant<kScale * T(0.044715)>(), constant<kScale>());
    return x * multiplyAdd(simd::tanh(inner), constant<kHalf>(), constant<kHalf>());
  }
  if constexpr (F == LeakyRelu) return x < 0 ? alpha * x : x;
  if constexpr (F == Elu) return x < 0 ? alpha * (simd::expOfNegative(x) - 1) : x;
  if constexpr (F == HardSigmoid) return clamp(multiplyAdd(x, alpha, beta), V{}, one);
  if constexpr (F == Clamp) return clamp(x, alpha, beta);
  if constexpr (F == Affine) return multiplyAdd(x, alpha, beta);
  if constexpr (F == IsNan) return truth<V>(x != x);  // NOLINT(misc-redundant-expression)
  if constexpr (F == IsInf) {
    return truth<V>(__builtin_elementwise_abs(x) == std::numeric_limits<T>::infinity());
  }
  std::unreachable();
}

template <Function F, class V>
V applyUnary(V x, V alpha, V beta) {
  using enum Function;
  if constexpr (F == Negate) return -x;
  if constexpr (F == Square) return x * x;
  if constexpr (F == Relu) return simd::atLeast(x, V{});
  if constexpr (F == Not) return truth<V>(x == 0);
  if constexpr (F == Sign) return simd::withNanOf(truth<V>(x > 0) - truth<V>(x < 0), x);
  if constexpr (std::is_floating_point_v<simd::LaneOf<V>>) {
    return applyToFloats<F>(x, alpha, beta);
  } else {
    if constexpr (F == Abs) return x < 0 ? -x : x;
    if constexpr (F == Invert) return ~x;
    if constexpr (F == IsNan || F == IsInf) return V{};
    return x;  // Rounding leaves an integer as it is.
  }
}

template <class T>
struct Division {
  T quotient;
  T remainder;
};

/// Never traps, as wasm's division does on a zero divisor or on overflow.
template <class T>
Division<T> divideTruncating(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    const double remainder = std::fmod(double{a}, double{b});
    const double quotient = b == 0 ? a / b : std::nearbyint((a - remainder) / b);
    return {static_cast<T>(std::copysign(quotient, a / b)), static_cast<T>(remainder)};
  } else {
    if (b == 0) return {0, 0};
    if (std::is_signed_v<T> && b == T(-1)) return {-a, 0};
    return {a / b, a % b};
  }
}

template <class T>
Division<T> divideFlooring(T a, T b) {
  const auto [quotient, remainder] = divideTruncating(a, b);
  if (remainder == 0) return {quotient, b < 0 ? -T{0} : T{0}};
  if ((remainder < 0) == (b < 0)) return {quotient, remainder};
  return {quotient - 1, remainder + b};
}

template <class T>
T power(T base, T exponent) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::pow(double{base}, double{exponent}));
  } else {
    if (exponent < 0 && base != 1 && base != T(-1)) return 0;
    T result = 1;
    for (auto bits = static_cast<std::make_unsigned_t<T>>(exponent); bits != 0; bits >>= 1U) {
      if (bits & 1U) result *= base;
      base *= base;
    }
    return result;
  }
}

/// Wasm would take the count modulo the width.
template <Function F, class T>
T shift(T value, T count) {
  if (static_cast<std::make_unsigned_t<T>>(count) >= 8 * sizeof(T)) {
    return F == Function::ShiftRight && value < 0 ? T(-1) : 0;
  }
  return F == Function::ShiftLeft ? value << count : value >> count;
}

template <Function F, class V>
V applyBinary(V a, V b) {
  using enum Function;
  using simd::mapLanes;
  using T = simd::LaneOf<V>;
  constexpr bool kFloat = std::is_floating_point_v<T>;
  if constexpr (F == Add) return a + b;
  if constexpr (F == Subtract) return a - b;
  if constexpr (F == Multiply) return a * b;
  if constexpr (F == Divide && kFloat) return a / b;
  if constexpr (F == Divide && !kFloat) {
    return mapLanes([](T x, T y) { return divideTruncating(x, y).quotient; }, a, b);
  }
  if constexpr (F == Remainder) {
    return mapLanes([](T x, T y) { return divideTruncating(x, y).remainder; }, a, b);
  }
  if constexpr (F == FloorDivide) {
    return mapLanes([](T x, T y) { return divideFlooring(x, y).quotient; }, a, b);
  }
  if constexpr (F == Modulo) {
    return mapLanes([](T x, T y) { return divideFlooring(x, y).remainder; }, a, b);
  }
  if constexpr (F == Power) return simd::allTrue(b == 2) ? a * a : mapLanes(power<T>, a, b);
  if constexpr (F == Atan2) {
    return mapLanes([](double y, double x) { return std::atan2(y, x); }, a, b);
  }
  if constexpr (F == Minimum) return simd::minimum(a, b);
  if constexpr (F == Maximum) return simd::maximum(a, b);
  if constexpr (F == PRelu) return a < 0 ? a * b : a;
  if constexpr (F == And) return a & b;
  if constexpr (F == Or) return a | b;
  if constexpr (F == Xor) return a ^ b;
  if constexpr (F == ShiftLeft || F == ShiftRight) return mapLanes(shift<F, T>, a, b);
  if constexpr (F == Equal) return truth<V>(a == b);
  if constexpr (F == NotEqual) return truth<V>(a != b);
  if constexpr (F == Less) return truth<V>(a < b);
  if constexpr (F == LessEqual) return truth<V>(a <= b);
  if constexpr (F == Greater) return truth<V>(a > b);
  if constexpr (F == GreaterEqual) return truth<V>(a >= b);
  std::unreachable();
}

}  // namespace lanewise::kernels
