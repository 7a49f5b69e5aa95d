#include "kernels/gemm.h"

#include <array>
#include <span>

#include "kernels/nonzeros.h"
#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;

/// One panel's share of a product.
struct PanelWork {
  const float* b;
  const float* bias;
  size_t depth;
  size_t aStride;
  const size_t* aOffsets;
  size_t cStride;
  /// From a result to its addend, in bytes that wrap around. Zero if there is none.
  uintptr_t addendDistance;
  /// The first column, and how many there are.
  size_t column;
  size_t columns;
  /// Read a little at a time while this panel is multiplied, which brings it into the cache.
  const std::byte* nextPanel;
  size_t nextPanelRowBytes;
  Floats low;
  Floats high;
};

PanelWork workOf(const Gemm& problem, size_t panel) {
  static constexpr std::array<float, Panels::kGemmWidth> kNoBias{};
  const Panels& layout = problem.layout;
  const Finish& finish = problem.finish;
  const Range columns = layout.columnsOf({panel, panel + 1});
  return {
      .b = problem.b + columns.begin * layout.depth,
      .bias = finish.bias ? finish.bias + columns.begin : kNoBias.data(),
      .depth = layout.depth,
      .aStride = problem.aStride,
      .aOffsets = problem.aOffsets,
      .cStride = problem.cStride,
      .addendDistance = finish.addend ? reinterpret_cast<uintptr_t>(finish.addend) -
                                            reinterpret_cast<uintptr_t>(problem.c)
                                      : 0,
      .column = columns.begin,
      .columns = columns.size(),
      .nextPanel = reinterpret_cast<const std::byte*>(problem.b + columns.end * layout.depth),
      .nextPanelRowBytes = (layout.firstColumn(panel + 2) - columns.end) * sizeof(float),
      .low = simd::splat(finish.low),
      .high = simd::splat(finish.high),
  };
}

/// The sums of Rows x Vectors results. V8 has 15 vector registers on x86 and one spill halves the
/// rate, so they must fit in those, with a row of `b` and an element of `a`.
template <size_t Rows, size_t Vectors>
struct Tile {
  std::array<std::array<Floats, Vectors>, Rows> sums{};

  [[gnu::always_inline]] void startFrom(const float* bias) {
    unroll<Rows>([&]<size_t R> {
      unroll<Vectors>([&]<size_t V> { sums[R][V] = simd::load(bias + V * kLanes); });
    });
  }

  /// Adds a row of `b` times the element of `a` that `elementOf` gives for each row.
  [[gnu::always_inline]] void add(const float* b, const auto& elementOf) {
    std::array<Floats, Vectors> right{};
    unroll<Vectors>([&]<size_t V> { right[V] = simd::load(b + V * kLanes); });
    unroll<Rows>([&]<size_t R> {
      const Floats element = simd::splat(elementOf(R));
      unroll<Vectors>(
          [&]<size_t V> { sums[R][V] = simd::multiplyAdd(element, right[V], sums[R][V]); });
    });
  }

  [[gnu::always_inline]] void finish(const PanelWork& work, float* c) {
    const size_t stride = work.cStride;
    if (work.addendDistance != 0) {
      const auto* addend =
          reinterpret_cast<const float*>(reinterpret_cast<uintptr_t>(c) + work.addendDistance);
      unroll<Rows>([&]<size_t R> {
        unroll<Vectors>(
            [&]<size_t V> { sums[R][V] += simd::load(addend + R * stride + V * kLanes); });
      });
    }
    const Floats low = work.low;
    const Floats high = work.high;
    const size_t lastLanes = work.columns - (Vectors - 1) * kLanes;
    unroll<Rows>([&]<size_t R> {
      unroll<Vectors>([&]<size_t V> {
        simd::storeFirst(c + V * kLanes, simd::clamp(sums[R][V], low, high),
                         V + 1 < Vectors ? kLanes : lastLanes);
      });
      c += stride;
    });
  }
};

/// Computes `tiles` tiles, one under the other.
template <size_t Rows, size_t Vectors, bool HasOffsets>
[[gnu::noinline]] void multiplyTiles(const PanelWork& work, const float* a, float* c,
                                     size_t tiles) {
  const std::byte* ahead = work.nextPanel;
  // With few tiles, memory is busy throughout as it is.
  const size_t aheadStep = tiles > 2 ? work.nextPanelRowBytes / tiles : 0;
  for (; tiles > 0; --tiles, a += Rows * work.aStride, c += Rows * work.cStride) {
    Tile<Rows, Vectors> tile;
    tile.startFrom(work.bias);
    std::array<const float*, Rows> rows{};
    unroll<Rows>([&]<size_t R> { rows[R] = a + R * work.aStride; });
    const float* b = work.b;
    if constexpr (HasOffsets) {
      for (const size_t offset : std::span(work.aOffsets, work.depth)) {
        tile.add(b, [&](size_t row) { return rows[row][offset]; });
        b += Vectors * kLanes;
      }
    } else {
      for (size_t left = work.depth; left > 0; --left, b += Vectors * kLanes, ahead += aheadStep) {
        simd::touch(ahead);
        tile.add(b, [&](size_t row) { return *rows[row]++; });
      }
    }
    tile.finish(work, c);
  }
}

/// Covers the rows with the tallest tile, and what is left with shorter ones.
template <size_t Rows, size_t Vectors>
void multiplyRows(const PanelWork& work, const float* a, float* c, size_t rows) {
  const size_t tiles = rows / Rows;
  if (tiles > 0) {
    (work.aOffsets ? multiplyTiles<Rows, Vectors, true>
                   : multiplyTiles<Rows, Vectors, false>)(work, a, c, tiles);
  }
  if constexpr (Rows > 1) {
    const size_t done = tiles * Rows;
    multiplyRows<(Rows + 1) / 2, Vectors>(work, a + done * work.aStride, c + done * work.cStride,
                                          rows - done);
  }
}

void multiplyPanel(const PanelWork& work, const float* a, float* c, size_t rows) {
  switch (divideUp(work.columns, kLanes)) {
    case 3: return multiplyRows<3, 3>(work, a, c, rows);
    case 2: return multiplyRows<4, 2>(work, a, c, rows);
    default: return multiplyRows<6, 1>(work, a, c, rows);
  }
}

/// One row against several whole panels at once. A single one has so few sums that each would wait
/// for its last multiply-add, and memory serves a few long streams faster than one.
constexpr size_t kStreams = 3;

[[gnu::noinline]] void multiplyStreams(const std::array<PanelWork, kStreams>& works, const float* a,
                                       float* c) {
  std::array<Tile<1, 3>, kStreams> tiles;
  std::array<const float*, kStreams> b{};
  unroll<kStreams>([&]<size_t S> {
    tiles[S].startFrom(works[S].bias);
    b[S] = works[S].b;
  });
  for (const float* end = a + works[0].depth; a != end; ++a) {
    unroll<kStreams>([&]<size_t S> {
      tiles[S].add(b[S], [&](size_t /*row*/) { return *a; });
      b[S] += Panels::kGemmWidth;
    });
  }
  unroll<kStreams>([&]<size_t S> { tiles[S].finish(works[S], c + works[S].column); });
}

/// Returns how many panels it has done.
size_t multiplyLoneRow(const Gemm& problem, Range panels) {
  // Only the last two can be narrow.
  const size_t whole = std::min(
      panels.size(), problem.layout.count() - std::min(problem.layout.count(), panels.begin + 2));
  const size_t apart = whole / kStreams;
  for (size_t panel = panels.begin; panel < panels.begin + apart; ++panel) {
    multiplyStreams({workOf(problem, panel), workOf(problem, panel + apart),
                     workOf(problem, panel + 2 * apart)},
                    problem.a, problem.c);
  }
  return apart * kStreams;
}

// After a ReLU about half of `a` is zeros, and neighbouring pixels have them in much the same
// places. So a tile can visit only the steps at which one of its rows has something to add.

/// For tile after tile, how many steps it visits, and then those steps.
using StepLists = std::array<uint16_t, 32 * 1024>;

template <size_t Vectors>
[[gnu::noinline]] void multiplyListedTiles(const PanelWork& work, const float* a, float* c,
                                           const uint16_t* lists, const uint16_t* listsEnd) {
  const std::byte* ahead = work.nextPanel;
  const size_t aheadStep = work.nextPanelRowBytes * work.depth / (listsEnd - lists);
  for (; lists != listsEnd; a += kListedRows * work.aStride, c += kListedRows * work.cStride) {
    Tile<kListedRows, Vectors> tile;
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

/// Returns how many rows it has done, which leaves fewer than a tile's.
size_t multiplySkippingZeros(const Gemm& problem, Range panels, StepLists& lists) {
  const size_t depth = problem.layout.depth;
  size_t row = 0;
  while (row + kListedRows <= problem.rows) {
    const size_t first = row;
    uint16_t* end = lists.data();
    for (; row + kListedRows <= problem.rows &&
           end + 1 + depth + kListSlack <= lists.data() + lists.size();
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

}  // namespace

void gemm(const Gemm& problem, Range panels) {
  if (problem.rows == 1 && !problem.aOffsets) panels.begin += multiplyLoneRow(problem, panels);
  StepLists lists;
  const size_t done =
      skippingZerosPays(problem, lists) ? multiplySkippingZeros(problem, panels, lists) : 0;
  for (size_t panel = panels.begin; panel < panels.end && done < problem.rows; ++panel) {
    const PanelWork work = workOf(problem, panel);
    multiplyPanel(work, problem.a + done * problem.aStride,
                  problem.c + done * problem.cStride + work.column, problem.rows - done);
  }
}

}  // namespace lanewise::kernels
