#include "kernels/gemm.h"

#include <array>
#include <span>

#include "kernels/gemm_tile.h"
#include "kernels/sparse_gemm.h"

namespace lanewise::kernels {
namespace {

using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;

/// Computes `tiles` tiles, one under the other.
template <size_t Rows, size_t Vectors, bool HasOffsets>
[[gnu::noinline]] void multiplyTiles(const PanelWork& work, const float* a, float* c,
                                     size_t tiles) {
  const std::byte* ahead = work.nextPanel;
  // With few tiles, memory is busy throughout as it is.
  const size_t aheadStep = tiles > 2 ? work.nextPanelRowBytes / tiles : 0;
  for (; tiles > 0; --tiles, a += Rows * work.aStride, c += Rows * work.cStride) {
    GemmTile<Rows, Vectors> tile;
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
  std::array<GemmTile<1, 3>, kStreams> tiles;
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

}  // namespace

void gemm(const Gemm& problem, Range panels) {
  if (problem.rows == 1 && !problem.aOffsets) panels.begin += multiplyLoneRow(problem, panels);
  const size_t done = multiplySkippingZeros(problem, panels);
  for (size_t panel = panels.begin; panel < panels.end && done < problem.rows; ++panel) {
    const PanelWork work = workOf(problem, panel);
    multiplyPanel(work, problem.a + done * problem.aStride,
                  problem.c + done * problem.cStride + work.column, problem.rows - done);
  }
}

}  // namespace lanewise::kernels
