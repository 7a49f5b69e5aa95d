#pragma once

#include <algorithm>
#include <cstdint>

// Where an index outside an axis lands, when the axis repeats for ever. The length is not zero.
namespace lanewise::kernels {

inline int64_t wrappedIndex(int64_t index, int64_t length) {
  return (index % length + length) % length;
}

/// Every other repeat is reversed: `c b | a b c`, or with `doublesEdge`, `b a | a b c`.
inline int64_t mirroredIndex(int64_t index, int64_t length, bool doublesEdge) {
  const int64_t turn = 2 * length - (doublesEdge ? 1 : 2);
  const int64_t phase = wrappedIndex(index, doublesEdge ? turn + 1 : std::max<int64_t>(turn, 1));
  return phase < length ? phase : turn - phase;
}

}  // namespace lanewise::kernels
