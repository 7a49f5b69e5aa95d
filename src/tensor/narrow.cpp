#include "tensor/narrow.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace lanewise {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// A float with a sign, an exponent and a fraction. The last four fields are bit patterns.
struct Format {
  int fractionBits;
  /// Of the smallest normal value.
  int leastExponent;
  unsigned sign;
  unsigned largest;
  /// What a magnitude past the largest becomes: an infinity if there is one.
  unsigned overflow;
  unsigned nan;

  bool hasInfinity() const { return overflow != nan && overflow != largest; }
  /// The "fnuz" types spend the bits of -0 on their only NaN.
  bool hasOneZero() const { return overflow == sign; }
};

Format formatOf(DType dtype) {
  switch (dtype) {
    case DType::Float8E4M3Fn: return {3, -6, 0x80, 0x7e, 0x7f, 0x7f};
    case DType::Float8E4M3Fnuz: return {3, -7, 0x80, 0x7f, 0x80, 0x80};
    case DType::Float8E5M2: return {2, -14, 0x80, 0x7b, 0x7c, 0x7e};
    case DType::Float8E5M2Fnuz: return {2, -15, 0x80, 0x7f, 0x80, 0x80};
    default: return {1, 0, 0x8, 0x7, 0x7, 0x8};  // It has no NaN, and ONNX stores -0 for one.
  }
}

float decodeSigned(const Format& format, unsigned bits) {
  const unsigned magnitude = bits & (format.sign - 1);
  if (format.hasOneZero() && bits == format.nan) return kNan;
  const int steps = std::max(static_cast<int>(magnitude >> format.fractionBits) - 1, 0);
  float value = std::ldexp(static_cast<float>(magnitude - (steps << format.fractionBits)),
                           format.leastExponent + steps - format.fractionBits);
  if (magnitude > format.largest) {
    if (!format.hasInfinity() || magnitude != format.overflow) return kNan;
    value = std::numeric_limits<float>::infinity();
  }
  return bits & format.sign ? -value : value;
}

unsigned encodeSigned(const Format& format, bool saturate, double value) {
  const unsigned sign = std::signbit(value) ? format.sign : 0;
  if (std::isnan(value)) return format.hasOneZero() ? format.nan : format.nan ^ sign;
  const double magnitude = std::clamp(std::fabs(value), 0x1p-40, 0x1p40);
  const int exponent = std::max(std::ilogb(magnitude), format.leastExponent);
  // A significand that rounds up to two carries into the exponent, as it should.
  auto bits =
      static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, format.fractionBits - exponent)));
  bits += static_cast<unsigned>(exponent - format.leastExponent) << format.fractionBits;
  if (bits > format.largest) bits = saturate ? format.largest : format.overflow;
  return bits == 0 && format.hasOneZero() ? 0 : bits | sign;
}

// float8e8m0 is the exponent field of a float32, and nothing else.
constexpr unsigned kPowerNan = 0xff;

float decodePower(unsigned bits) {
  return bits == kPowerNan ? kNan : std::ldexp(1.0F, static_cast<int>(bits) - 127);
}

unsigned encodePower(Narrowing narrowing, double value) {
  if (!std::isfinite(value)) return kPowerNan;
  const double magnitude = std::clamp(std::fabs(value), 0x1p-127, 0x1p128);
  const int exponent = std::ilogb(magnitude);
  const double significand = std::ldexp(magnitude, -exponent);
  const bool roundsUp = narrowing.rounding == PowerRounding::Up
                            ? significand > 1
                            : narrowing.rounding == PowerRounding::Nearest && significand >= 1.5;
  return std::min<unsigned>(exponent + 127 + (roundsUp ? 1 : 0),
                            narrowing.saturate ? kPowerNan - 1 : kPowerNan);
}

}  // namespace

float NarrowFloat::decode(uint8_t bits) const {
  return dtype_ == DType::Float8E8M0 ? decodePower(bits) : decodeSigned(formatOf(dtype_), bits);
}

uint8_t NarrowFloat::encode(double value, Narrowing narrowing) const {
  return dtype_ == DType::Float8E8M0 ? encodePower(narrowing, value)
                                     : encodeSigned(formatOf(dtype_), narrowing.saturate, value);
}

void wrapNarrow(DType dtype, uint8_t* elements, size_t count) {
  const unsigned past = 1U << bitsOf(dtype);
  const unsigned sign = kindOf(dtype) == DTypeKind::Signed ? past / 2 : 0;
  for (size_t i = 0; i < count; ++i) elements[i] = ((elements[i] & (past - 1)) ^ sign) - sign;
}

void unpack(DType dtype, const std::byte* packed, std::byte* elements, size_t count) {
  const size_t bits = bitsOf(dtype);
  const int shift = std::countr_zero(8 / bits);
  for (size_t i = count; i-- > 0;) elements[i] = packed[i >> shift] >> (i * bits % 8);
  wrapNarrow(dtype, reinterpret_cast<uint8_t*>(elements), count);
}

}  // namespace lanewise
