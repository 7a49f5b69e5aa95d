#include "kernels/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanewise::kernels {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63U;

template <class T>
uint64_t keyOf(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return UINT64_MAX;
    // Adding zero turns -0 into +0.
    const auto bits = std::bit_cast<uint64_t>(double{value} + 0.0);
    return bits & kSignBit ? ~bits : bits | kSignBit;
  } else {
    return static_cast<uint64_t>(value) ^ (std::is_signed_v<T> ? kSignBit : 0);
  }
}

}  // namespace

void rank(DType hub, const void* line, size_t step, bool descending, size_t count,
          std::span<Ranked> ranks) {
  const uint64_t flip = descending ? UINT64_MAX : 0;
  visitRealHub(hub, [&]<class T> {
    for (size_t index = 0; index < ranks.size(); ++index) {
      ranks[index] = {keyOf(static_cast<const T*>(line)[index * step]) ^ flip, index};
    }
  });
  const auto precedes = [](const Ranked& a, const Ranked& b) {
    return a.key != b.key ? a.key < b.key : a.index < b.index;
  };
  // A heap of the best so far turns most elements away with one comparison.
  if (count < ranks.size() / 8) {
    std::ranges::partial_sort(ranks, ranks.begin() + static_cast<ptrdiff_t>(count), precedes);
  } else {
    std::ranges::sort(ranks, precedes);
  }
}

}  // namespace lanewise::kernels
