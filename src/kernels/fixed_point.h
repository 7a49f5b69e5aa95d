#pragma once

#include <cstdint>

// The fixed-point arithmetic that defines TFLite's integer LSTM, to the last bit.
namespace lanewise::kernels {

/// Divides by a power of two, with ties away from zero.
constexpr int32_t shiftRounding(int32_t value, int32_t bits) {
  const int64_t half = (int64_t{1} << bits) / 2;
  return static_cast<int32_t>(value < 0 ? -((half - value) >> bits) : (half + value) >> bits);
}

/// A positive factor, as a fraction of 31 bits and a power of two. Each rounds in turn.
class Multiplier {
 public:
  Multiplier() = default;
  explicit Multiplier(double factor);

  int32_t operator()(int32_t value) const;

 private:
  int32_t fraction_ = 0;
  int32_t exponent_ = 0;
};

/// These take 16 bits, of which `wholeBits` (up to 6) are before the point, and give 15 after it.
int32_t fixedSigmoid(int32_t x, int32_t wholeBits);
int32_t fixedTanh(int32_t x, int32_t wholeBits);

}  // namespace lanewise::kernels
