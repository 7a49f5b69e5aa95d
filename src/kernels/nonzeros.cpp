#include "kernels/nonzeros.h"

#include <array>
#include <bit>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

constexpr size_t kLanes = simd::kLanes<float>;

/// For each mask, the numbers of the lanes that it marks, in sixteen bits each.
constexpr auto kMarkedLanes = [] {
  std::array<uint64_t, 1U << kLanes> table{};
  for (size_t mask = 0; mask < table.size(); ++mask) {
    for (size_t lane = kLanes; lane-- > 0;) {
      if ((mask >> lane & 1U) != 0) table[mask] = table[mask] << 16U | lane;
    }
  }
  return table;
}();

}  // namespace

uint16_t* listNonzeroColumns(const float* rows, size_t stride, size_t columns, uint16_t* list) {
  constexpr uint64_t kOneInEach = 0x0001'0001'0001'0001;
  uint64_t first = 0;
  const auto takeVector = [&](uint32_t lanes) {
    simd::Ints bits{};
    simd::unroll<kListedRows>(
        [&]<size_t R> { bits |= std::bit_cast<simd::Ints>(simd::load(rows + R * stride)); });
    const uint32_t mask = simd::bitmask(std::bit_cast<simd::Floats>(bits) != 0) & lanes;
    const uint64_t marked = first + kMarkedLanes[mask];
    std::memcpy(list, &marked, sizeof marked);
    list += std::popcount(mask);
    first += kLanes * kOneInEach;
    rows += kLanes;
  };
  for (size_t left = columns / kLanes; left > 0; --left) takeVector(~0U);
  if (columns % kLanes != 0) takeVector((1U << columns % kLanes) - 1);
  return list;
}

}  // namespace lanewise::kernels
