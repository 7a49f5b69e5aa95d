#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// The two 16-bit floats. The conversions have no branches, so loops over them vectorise.
namespace lanewise {

struct Float16 {
  uint16_t bits;

  /// Rounds to the nearest value, ties to even.
  static Float16 from(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffffU;
    // Adding one half lines the subnormal range up with the last bits of a float.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::fabs(value) + 0.5F) - 0x3f000000U;
    const uint32_t normal = (magnitude - kRebias + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    const uint32_t special = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    const uint32_t finite = magnitude < 0x38800000U ? subnormal : normal;
    const uint32_t result = magnitude >= 0x47800000U ? special : finite;
    return {static_cast<uint16_t>(result | ((word >> 16) & 0x8000U))};
  }

  float toFloat() const {
    const uint32_t magnitude = bits & 0x7fffU;
    const auto subnormal =
        std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
    const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00U ? 2 * kRebias : kRebias);
    return std::bit_cast<float>((magnitude < 0x400U ? subnormal : normal) |
                                (uint32_t{bits & 0x8000U} << 16));
  }

  /// The difference of the two exponent biases, at a float's exponent field.
  static constexpr uint32_t kRebias = (127U - 15U) << 23;
};

struct BFloat16 {
  uint16_t bits;

  /// Rounds to the nearest value, ties to even.
  static BFloat16 from(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = word + 0x7fffU + ((word >> 16) & 1U);
    return {static_cast<uint16_t>((std::isnan(value) ? word | 0x400000U : rounded) >> 16)};
  }

  float toFloat() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

}  // namespace lanewise
