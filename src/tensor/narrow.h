#pragma once

#include <cstddef>
#include <cstdint>

#include "tensor/dtype.h"

// ONNX's narrow types. In the core each element has a byte to itself, so that every operator that
// moves data serves them too. A signed integer is extended over its byte, and so reads as an int8.
namespace lanewise {

/// Which power of two float8e8m0 takes for a value between two.
enum class PowerRounding : uint8_t { Up, Down, Nearest };

/// How values that an 8-bit float cannot hold are stored.
struct Narrowing {
  /// Too large a value becomes the largest finite one, and not an infinity or NaN.
  bool saturate = true;
  PowerRounding rounding = PowerRounding::Up;

  bool operator==(const Narrowing&) const = default;
};

/// The conversions of one of the narrow floats.
class NarrowFloat {
 public:
  explicit NarrowFloat(DType dtype) : dtype_(dtype) {}

  float decode(uint8_t bits) const;
  /// Rounds to the nearest value, ties to even.
  uint8_t encode(double value, Narrowing narrowing) const;

 private:
  DType dtype_;
};

/// Keeps the low bits of each byte that a narrow integer type has, in place.
void wrapNarrow(DType dtype, uint8_t* elements, size_t count);

/// The bytes that elements of a narrow type take as ONNX packs them, from the low bits up.
constexpr size_t packedBytes(DType dtype, size_t count) {
  return static_cast<size_t>((uint64_t{count} * bitsOf(dtype) + 7) / 8);
}

/// Gives each of `count` packed elements its byte. `packed` may be `elements`.
void unpack(DType dtype, const std::byte* packed, std::byte* elements, size_t count);

}  // namespace lanewise
