#include "kernels/fixed_point.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lanewise::kernels {
namespace {

/// With 15 bits after the point, one is just out of reach.
constexpr int32_t kOne = INT16_MAX;

consteval int32_t fixed(double value, int32_t wholeBits = 0) {
  return (static_cast<int32_t>(value * (1 << (16 - wholeBits))) + 1) / 2;
}

/// The product has as many bits before the point as both factors together.
int32_t times(int32_t a, int32_t b) { return (a * b + (1 << 14)) >> 15; }

/// e to the power of -x, for x of zero or more.
int32_t decay(int32_t x, int32_t wholeBits) {
  if (x == 0) return kOne;
  const int32_t quarter = 1 << (13 - wholeBits);
  const int32_t quarters = (x - 1) / quarter;
  // What is left is a series about -1/8.
  const int32_t y = fixed(0.125) - ((x - quarters * quarter) << wholeBits);
  const int32_t square = times(y, y);
  const int32_t higher = shiftRounding(times(square, square), 2) + times(square, y);
  const int32_t series = y + shiftRounding(times(higher, fixed(1 / 3.)) + square, 1);
  constexpr int32_t kMiddle = fixed(0.8824969);
  int32_t result = std::min(kMiddle + times(kMiddle, series), kOne);

  // e to the power of -1/4, -1/2, ... -8. Beyond those it is zero.
  constexpr std::array kFactors{fixed(0.7788008), fixed(0.6065307), fixed(0.3678794),
                                fixed(0.1353353), fixed(0.0183156), fixed(0.0003355)};
  if (quarters >> kFactors.size() != 0) return 0;
  for (size_t bit = 0; bit < kFactors.size(); ++bit) {
    if (quarters >> bit & 1) result = times(result, kFactors[bit]);
  }
  return result;
}

/// 2 / (1 + x) with two bits before the point, by three steps of Newton's method.
int32_t twoOverOnePlus(int32_t x) {
  const int32_t half = (x + kOne + 1) / 2;
  int32_t guess = fixed(48 / 17., 2) + times(half, -fixed(32 / 17., 2));
  for (size_t step = 0; step < 3; ++step) {
    guess += 4 * times(guess, fixed(1, 2) - times(half, guess));
  }
  return guess;
}

}  // namespace

Multiplier::Multiplier(double factor) {
  const double fraction =
      std::round(std::ldexp(std::frexp(std::clamp(factor, 0x1p-31, 0x1p30), &exponent_), 31));
  const bool carries = fraction > INT32_MAX;
  fraction_ = static_cast<int32_t>(carries ? fraction / 2 : fraction);
  exponent_ += carries ? 1 : 0;
}

int32_t Multiplier::operator()(int32_t value) const {
  const int64_t product = int64_t{value << std::max(exponent_, 0)} * fraction_;
  return shiftRounding(static_cast<int32_t>((product + (1 << 30)) >> 31), std::max(-exponent_, 0));
}

int32_t fixedSigmoid(int32_t x, int32_t wholeBits) {
  if (x == 0) return fixed(0.5);
  const int32_t upper = std::min(2 * twoOverOnePlus(decay(std::abs(x), wholeBits)), kOne);
  return x > 0 ? upper : kOne - upper;
}

int32_t fixedTanh(int32_t x, int32_t wholeBits) {
  if (x == 0) return 0;
  const int32_t ratio = twoOverOnePlus(decay(std::abs(x), wholeBits + 1));
  const int32_t size = std::min(4 * (ratio - fixed(1, 2)), kOne);
  return x > 0 ? size : -size;
}

}  // namespace lanewise::kernels
