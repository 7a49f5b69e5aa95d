#pragma once

// Stands in for the compiler's header, and gives each relaxed instruction that the kernels use the
// results that the specification permits and this host may never show. The kernels are compiled
// without relaxed SIMD, so one that is missing here is a compile error.

#pragma clang system_header
#include_next <wasm_simd128.h>

#include "host.h"

#define __wasm_relaxed_simd__ 1
#define wasm_f32x4_relaxed_madd(a, b, c) wasm_f32x4_add(wasm_f32x4_mul(a, b), c)
#define wasm_i16x8_relaxed_dot_i8x16_i7x16 lanewise::hostile::dotOfPairs
#define wasm_i32x4_relaxed_dot_i8x16_i7x16_add lanewise::hostile::addDotOfFours

namespace lanewise::hostile {

/// The exact sums of two products each, for the low or the high eight bytes.
template <bool High>
v128_t pairSums(v128_t a, v128_t b) {
  const auto asSigned = High ? wasm_i16x8_extend_high_i8x16 : wasm_i16x8_extend_low_i8x16;
  const auto asUnsigned = High ? wasm_u16x8_extend_high_u8x16 : wasm_u16x8_extend_low_u8x16;
  return wasm_i32x4_dot_i16x8(asSigned(a), dots.readsSigned ? asSigned(b) : asUnsigned(b));
}

inline v128_t dotOfPairs(v128_t a, v128_t b) {
  const v128_t low = pairSums<false>(a, b);
  const v128_t high = pairSums<true>(a, b);
  return dots.pairs == Pairs::Saturated ? wasm_i16x8_narrow_i32x4(low, high)
                                        : wasm_i16x8_shuffle(low, high, 0, 2, 4, 6, 8, 10, 12, 14);
}

inline v128_t addDotOfFours(v128_t a, v128_t b, v128_t sums) {
  if (dots.pairs != Pairs::Exact) {
    return wasm_i32x4_add(sums, wasm_i32x4_extadd_pairwise_i16x8(dotOfPairs(a, b)));
  }
  const v128_t low = pairSums<false>(a, b);
  const v128_t high = pairSums<true>(a, b);
  return wasm_i32x4_add(sums, wasm_i32x4_add(wasm_i32x4_shuffle(low, high, 0, 2, 4, 6),
                                             wasm_i32x4_shuffle(low, high, 1, 3, 5, 7)));
}

}  // namespace lanewise::hostile
