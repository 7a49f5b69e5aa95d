#pragma once

#include <array>

#include "simd/vector.h"

// Between bytes and wider lanes, for quantised tensors.
namespace lanewise::simd {

using Bytes = Vector<uint8_t>;

/// The four bytes from `from`, each in a lane of its own.
inline Ints loadWidened(const uint8_t* from) {
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from)));
}

/// The eight bytes from `from`, each in 16 bits.
inline Ints loadAsShorts(const int8_t* from) { return wasm_i16x8_load8x8(from); }

inline Ints lowHalfAsShorts(Bytes bytes) { return wasm_u16x8_extend_low_u8x16(bytes); }
inline Ints highHalfAsShorts(Bytes bytes) { return wasm_u16x8_extend_high_u8x16(bytes); }

/// Sixteen lanes, of which lane `i` holds byte `i` of each of the four vectors.
inline std::array<Ints, 4> interleave(Bytes a, Bytes b, Bytes c, Bytes d) {
  const auto low = [](Bytes x, Bytes y) {
    return wasm_i8x16_shuffle(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  };
  const auto high = [](Bytes x, Bytes y) {
    return wasm_i8x16_shuffle(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  };
  return {low(low(a, c), low(b, d)), high(low(a, c), low(b, d)), low(high(a, c), high(b, d)),
          high(high(a, c), high(b, d))};
}

/// Where the compiler can prove that no lane is negative, it picks wasm's unsigned conversion,
/// which takes x86 seven instructions. So hot loops keep the sign from it.
inline Floats toFloats(Ints ints) { return __builtin_convertvector(ints, Floats); }

/// Rounds towards zero and saturates. NaN gives zero.
inline Ints toInts(Floats floats) { return wasm_i32x4_trunc_sat_f32x4(floats); }

/// A float that this is added to is rounded to the nearest integer, with ties to even, which is
/// left in the low bits. On x86 that costs a fraction of wasm's conversion.
inline constexpr float kRoundingShift = 0x1.8p23F;

/// Takes the integer from such a sum. Beyond 2^22 it gives one as large, with the right sign: the
/// shift's low half is zero, so its high half can be subtracted alone, with saturation.
inline Ints unshift(Floats shifted) {
  return wasm_i16x8_sub_sat(shifted, constant<kRoundingShift>());
}

/// Sixteen bytes as floats, each plus `kRoundingShift`, which takes only shuffles.
inline std::array<Floats, 4> shiftedFloats(Bytes bytes) {
  const Ints low = lowHalfAsShorts(bytes);
  const Ints high = highHalfAsShorts(bytes);
  const Ints top = constant<(__builtin_bit_cast(int32_t, kRoundingShift) >> 16) * 0x10001>();
  return {wasm_i16x8_shuffle(low, top, 0, 8, 1, 9, 2, 10, 3, 11),
          wasm_i16x8_shuffle(low, top, 4, 12, 5, 13, 6, 14, 7, 15),
          wasm_i16x8_shuffle(high, top, 0, 8, 1, 9, 2, 10, 3, 11),
          wasm_i16x8_shuffle(high, top, 4, 12, 5, 13, 6, 14, 7, 15)};
}

inline Floats roundTiesToEven(Floats values) { return wasm_f32x4_nearest(values); }

inline Floats roundTiesAway(Floats values) {
  const Floats underHalf = constant<0x1.fffffep-2F>();
  return wasm_f32x4_trunc(values + __builtin_elementwise_copysign(underHalf, values));
}

/// Sixteen integers from 0 to 255 as bytes. Others saturate.
inline Bytes narrowToBytes(Ints a, Ints b, Ints c, Ints d) {
  return wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(a, b), wasm_i16x8_narrow_i32x4(c, d));
}

/// Stores the low eight bytes, or the high eight.
template <size_t Half>
void storeHalf(uint8_t* to, Bytes bytes) {
  wasm_v128_store64_lane(to, bytes, Half);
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
