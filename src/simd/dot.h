#pragma once

#include "simd/integer.h"

// Integer dot products. Each adds to a 32-bit lane the products of what that lane holds in two
// vectors. The relaxed ones are specified only for a second operand from 0 to 127: how the host
// reads other bytes is for a probe to find out.
namespace lanewise::simd {

#ifdef __wasm_relaxed_simd__
inline constexpr bool kHasByteDots = true;
#else
inline constexpr bool kHasByteDots = false;
#endif

/// Two signed 16-bit products in each lane.
inline Ints addShortProducts(Ints a, Ints b, Ints sums) {
  return sums + wasm_i32x4_dot_i16x8(a, b);
}

#ifdef __wasm_relaxed_simd__
/// Four 8-bit products in each lane.
inline Ints addByteProducts(Ints signedBytes, Ints bytes, Ints sums) {
  return wasm_i32x4_relaxed_dot_i8x16_i7x16_add(signedBytes, bytes, sums);
}

/// Two 8-bit products in each 16-bit lane.
inline Ints bytePairProducts(Ints signedBytes, Ints bytes) {
  return wasm_i16x8_relaxed_dot_i8x16_i7x16(signedBytes, bytes);
}
#else
Ints addByteProducts(Ints signedBytes, Ints bytes, Ints sums);
Ints bytePairProducts(Ints signedBytes, Ints bytes);
#endif

}  // namespace lanewise::simd
