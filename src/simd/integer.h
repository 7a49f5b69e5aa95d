#pragma once

#include "simd/vector.h"

// Between bytes and wider lanes, for quantised tensors.
namespace lanewise::simd {

using Bytes = Vector<uint8_t>;
using Shorts = Vector<int16_t>;

/// The four bytes from `from`, each in a lane of its own.
template <class Byte>
Ints loadWidened(const Byte* from) {
  const v128_t bytes = wasm_v128_load32_zero(from);
  if constexpr (std::is_signed_v<Byte>) {
    return wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(bytes));
  }
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(bytes));
}

inline Floats toFloats(Ints ints) { return __builtin_convertvector(ints, Floats); }

/// To the nearest integer, with ties to even, for magnitudes below 2^22. Adding this constant
/// leaves the integer in the low bits, at a fraction of the cost of wasm's conversion on x86.
inline Ints roundSmall(Floats values) {
  const Floats shift = splat(0x1.8p23F);
  return __builtin_bit_cast(Ints, values + shift) - __builtin_bit_cast(Ints, shift);
}

inline Floats roundTiesToEven(Floats values) { return wasm_f32x4_nearest(values); }

inline Floats roundTiesAway(Floats values) {
  const Floats underHalf = splat(0x1.fffffep-2F);
  return wasm_f32x4_trunc(values + __builtin_elementwise_copysign(underHalf, values));
}

/// Sixteen integers from 0 to 255 as bytes. Others saturate.
inline Bytes narrowToBytes(Ints a, Ints b, Ints c, Ints d) {
  return wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(a, b), wasm_i16x8_narrow_i32x4(c, d));
}

/// Stores the first `count` bytes, or all of them if there are no more than that.
inline void storeFirstBytes(uint8_t* to, Bytes bytes, size_t count) {
  if (count >= kVectorBytes) [[likely]] {
    store(to, bytes);
    return;
  }
  unroll<4>([&]<size_t Step> {
    constexpr size_t kSize = 8U >> Step;
    if (count & kSize) {
      std::memcpy(to, &bytes, kSize);
      to += kSize;
      bytes =
          kSize == 8 ? wasm_i64x2_shuffle(bytes, bytes, 1, 1) : wasm_u64x2_shr(bytes, 8 * kSize);
    }
  });
}

}  // namespace lanewise::simd
