#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// 128-bit vectors. Arithmetic, comparison, `?:` and indexing are the compiler's own operators.
namespace lanewise::simd {

inline constexpr size_t kVectorBytes = 16;

template <class T>
using Vector [[gnu::vector_size(kVectorBytes)]] = T;

using Floats = Vector<float>;
using Ints = Vector<int32_t>;

template <class T>
inline constexpr size_t kLanes = kVectorBytes / sizeof(T);

template <class V>
using LaneOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

/// Calls `body.operator()<0>()` up to `<Count - 1>()`. An array of vectors stays in registers only
/// when every index into it is a constant.
template <size_t Count>
[[gnu::always_inline]] inline void unroll(const auto& body) {
  [&]<size_t... Index> [[gnu::always_inline]] (std::index_sequence<Index...>) {
    [[clang::always_inline]] (body.template operator()<Index>(), ...);
  }(std::make_index_sequence<Count>());
}

template <class T>
Vector<T> splat(T value) {
  return value - Vector<T>{};
}

namespace detail {

template <auto Value>
inline constinit auto stored = Value - Vector<decltype(Value)>{};

}  // namespace detail

/// `splat(Value)` for hot loops. V8 builds a literal vector with three instructions at every use,
/// so this is read from a variable that the compiler cannot prove constant.
template <auto Value>
Vector<decltype(Value)> constant() {
  return detail::stored<Value>;
}

/// At a ragged edge this reads past the data, which `Buffer::kSlack` allows.
template <class T>
Vector<T> load(const T* from) {
  Vector<T> vector;
  std::memcpy(&vector, from, kVectorBytes);
  return vector;
}

/// Stands in for a prefetch, which wasm lacks. The address must be readable.
inline void touch(const std::byte* address) {
  [[maybe_unused]] const uint8_t byte = *reinterpret_cast<const volatile uint8_t*>(address);
}

template <class T>
void store(T* to, Vector<T> vector) {
  std::memcpy(to, &vector, kVectorBytes);
}

/// Stores the first `count` lanes, or all of them if there are no more than that.
template <class T>
void storeFirst(T* to, Vector<T> vector, size_t count) {
  static_assert(kLanes<T> <= 4);
  if (count >= kLanes<T>) [[likely]] {
    store(to, vector);
    return;
  }
  unroll<kLanes<T> - 1>([&]<size_t Lane> {
    if (Lane < count) to[Lane] = vector[Lane];
  });
}

/// 0, 1, 2, ...
template <class V>
V laneIndices() {
  V indices{};
  unroll<kLanes<LaneOf<V>>>([&]<size_t Lane> { indices[Lane] = Lane; });
  return indices;
}

/// Keeps the first `count` lanes, and sets the others to `filler`.
template <class V>
V keepFirst(V vector, size_t count, LaneOf<V> filler) {
  using Mask = decltype(V{} < V{});
  return laneIndices<Mask>() < static_cast<LaneOf<Mask>>(count) ? vector : splat(filler);
}

/// Applies a scalar function to each lane.
template <class V, class... Rest>
V mapLanes(const auto& function, V first, Rest... rest) {
  V result{};
  unroll<kLanes<LaneOf<V>>>([&]<size_t Lane> {
    result[Lane] = static_cast<LaneOf<V>>(function(first[Lane], rest[Lane]...));
  });
  return result;
}

/// Combines all the lanes with a function of two vectors. Every lane of the result holds that.
template <class V>
V foldLanes(const auto& combine, V vector) {
  if constexpr (kLanes<LaneOf<V>> == 4) {
    vector = combine(vector, __builtin_shufflevector(vector, vector, 2, 3, 0, 1));
    return combine(vector, __builtin_shufflevector(vector, vector, 1, 0, 3, 2));
  } else {
    return combine(vector, __builtin_shufflevector(vector, vector, 1, 0));
  }
}

template <class Mask>
bool allTrue(Mask mask) {
  return wasm_i8x16_all_true(static_cast<v128_t>(mask));
}

/// Bit `i` is set where lane `i` of a comparison holds.
inline uint32_t bitmask(Ints mask) { return wasm_i32x4_bitmask(mask); }

/// a * b + c, rounded once or twice as the host prefers.
template <class V>
V multiplyAdd(V a, V b, V c) {
#ifdef __wasm_relaxed_simd__
  if constexpr (std::is_same_v<V, Floats>) return wasm_f32x4_relaxed_madd(a, b, c);
#endif
  return a * b + c;
}

/// One instruction on x86. A NaN in `value` stays, and a NaN in `bound` is ignored.
template <class V>
V atLeast(V value, V bound) {
  if constexpr (std::is_same_v<V, Floats>) return wasm_f32x4_pmax(value, bound);
  return value < bound ? bound : value;
}

template <class V>
V atMost(V value, V bound) {
  if constexpr (std::is_same_v<V, Floats>) return wasm_f32x4_pmin(value, bound);
  return bound < value ? bound : value;
}

template <class V>
V clamp(V value, V low, V high) {
  return atMost(atLeast(value, low), high);
}

/// `result`, or NaN in the lanes where `source` is NaN.
template <class V>
V withNanOf(V result, V source) {
  const auto isNan = source != source;  // NOLINT(misc-redundant-expression)
  return __builtin_bit_cast(V, __builtin_bit_cast(decltype(isNan), result) | isNan);
}

/// NaN if either is. wasm's own `max` also orders the two zeros, at twice the cost.
template <class V>
V maximum(V a, V b) {
  return withNanOf(atLeast(a, b), b);
}

template <class V>
V minimum(V a, V b) {
  return withNanOf(atMost(a, b), b);
}

/// Transposes a 4x4 block of 32-bit lanes in place.
template <class V>
void transpose(V& a, V& b, V& c, V& d) {
  const V lowAb = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const V highAb = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const V lowCd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const V highCd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  a = __builtin_shufflevector(lowAb, lowCd, 0, 1, 4, 5);
  b = __builtin_shufflevector(lowAb, lowCd, 2, 3, 6, 7);
  c = __builtin_shufflevector(highAb, highCd, 0, 1, 4, 5);
  d = __builtin_shufflevector(highAb, highCd, 2, 3, 6, 7);
}

}  // namespace lanewise::simd
