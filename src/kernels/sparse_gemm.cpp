#include "kernels/sparse_gemm.h"

#include <array>
#include <bit>

#include "kernels/gemm_tile.h"

namespace lanewise::kernels {
namespace {

using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;
/// More rows have fewer zeros in common.
constexpr size_t kListedRows = 3;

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

/// Lists the columns in which any of a tile's rows is not zero, and returns the end of the list. It
/// may write a vector's count of places past that.
uint16_t* listNonzeroColumns(const float* rows, size_t stride, size_t columns, uint16_t* list) {
  constexpr uint64_t kOneInEach = 0x0001'0001'0001'0001;
  uint64_t first = 0;
  const auto takeVector = [&](uint32_t lanes) {
    simd::Ints bits{};
    unroll<kListedRows>(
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

/// For tile after tile, how many steps it visits, and then those steps.
using StepLists = std::array<uint16_t, 32 * 1024>;

template <size_t Vectors>
[[gnu::noinline]] void multiplyListedTiles(const PanelWork& work, const float* a, float* c,
                                           const uint16_t* lists, const uint16_t* listsEnd) {
  const std::byte* ahead = work.nextPanel;
  const size_t aheadStep = work.nextPanelRowBytes * work.depth / (listsEnd - lists);
  for (; lists != listsEnd; a += kListedRows * work.aStride, c += kListedRows * work.cStride) {
    GemmTile<kListedRows, Vectors> tile;
    tile.startFrom(work.bias);
    std::array<const float*, kListedRows> rows{};
    unroll<kListedRows>([&]<size_t R> { rows[R] = a + R * work.aStride; });
    const uint16_t* end = lists + 1 + *lists;
    for (++lists; lists != end; ++lists, ahead += aheadStep) {
      simd::touch(ahead);
      const size_t step = *lists;
      tile.add(work.b + step * Vectors * kLanes, [&](size_t row) { return rows[row][step]; });
    }
    tile.finish(work, c);
  }
}

/// Judges by the middle tile. The answer is the same whichever panels are then computed.
bool skippingZerosPays(const Gemm& problem, StepLists& lists) {
  const auto [depth, columns, width] = problem.layout;
  constexpr size_t kLeastDepth = 32;
  constexpr size_t kLeastColumns = 16;
  if (!problem.isFinite || problem.aOffsets || problem.rows < kListedRows || depth < kLeastDepth ||
      depth > lists.size() / 2 || columns < kLeastColumns) {
    return false;
  }
  const float* middle = problem.a + (problem.rows - kListedRows) / 2 * problem.aStride;
  const size_t visited =
      listNonzeroColumns(middle, problem.aStride, depth, lists.data()) - lists.data();
  // In steps: the end of each list is mispredicted, and making it costs as much as three columns.
  return visited + 5 + 3 * depth / columns < depth - depth / 16;
}

}  // namespace

size_t multiplySkippingZeros(const Gemm& problem, Range panels) {
  StepLists lists;
  if (!skippingZerosPays(problem, lists)) return 0;
  const size_t depth = problem.layout.depth;
  size_t row = 0;
  while (row + kListedRows <= problem.rows) {
    const size_t first = row;
    uint16_t* end = lists.data();
    for (; row + kListedRows <= problem.rows &&
           end + 1 + depth + kLanes <= lists.data() + lists.size();
         row += kListedRows) {
      uint16_t* count = end;
      end =
          listNonzeroColumns(problem.a + row * problem.aStride, problem.aStride, depth, count + 1);
      *count = end - count - 1;
    }
    for (size_t panel = panels.begin; panel < panels.end; ++panel) {
      const PanelWork work = workOf(problem, panel);
      (work.columns > 2 * kLanes
           ? multiplyListedTiles<3>
           : multiplyListedTiles<2>)(work, problem.a + first * problem.aStride,
                                     problem.c + first * problem.cStride + work.column,
                                     lists.data(), end);
    }
  }
  return row;
}

}  // namespace lanewise::kernels
