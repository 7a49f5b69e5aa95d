#include "kernels/gemm.h"

#include <array>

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
  size_t cStride;
  /// Columns in the panel's last vector.
  size_t lastLanes;
  /// Read a little at a time while this panel is multiplied, which brings it into the cache.
  const std::byte* nextPanel;
  size_t nextPanelRowBytes;
  Floats low;
  Floats high;
};

/// Computes `tiles` tiles of Rows x Vectors, one under the other. V8 has 15 vector registers on
/// x86 and one spill halves the rate, so sums, a row of `b` and an element of `a` must fit in them.
template <size_t Rows, size_t Vectors>
[[gnu::noinline]] void multiplyTiles(const PanelWork& work, const float* a, float* c,
                                     size_t tiles) {
  const std::byte* ahead = work.nextPanel;
  // With few tiles, memory is busy throughout as it is.
  const size_t aheadStep = tiles > 2 ? work.nextPanelRowBytes / tiles : 0;
  for (; tiles > 0; --tiles, a += Rows * work.aStride) {
    std::array<std::array<Floats, Vectors>, Rows> sums{};
    std::array<const float*, Rows> rows{};
    unroll<Rows>([&]<size_t R> {
      rows[R] = a + R * work.aStride;
      unroll<Vectors>([&]<size_t V> { sums[R][V] = simd::load(work.bias + V * kLanes); });
    });

    const float* b = work.b;
    for (size_t left = work.depth; left > 0; --left, b += Vectors * kLanes, ahead += aheadStep) {
      simd::touch(ahead);
      std::array<Floats, Vectors> right{};
      unroll<Vectors>([&]<size_t V> { right[V] = simd::load(b + V * kLanes); });
      unroll<Rows>([&]<size_t R> {
        const Floats element = simd::splat(*rows[R]++);
        unroll<Vectors>(
            [&]<size_t V> { sums[R][V] = simd::multiplyAdd(element, right[V], sums[R][V]); });
      });
    }

    unroll<Rows>([&]<size_t R> {
      unroll<Vectors>([&]<size_t V> {
        simd::storeFirst(c + V * kLanes, simd::clamp(sums[R][V], work.low, work.high),
                         V + 1 < Vectors ? kLanes : work.lastLanes);
      });
      c += work.cStride;
    });
  }
}

/// Covers the rows with the tallest tile, and what is left with shorter ones.
template <size_t Rows, size_t Vectors>
void multiplyPanel(const PanelWork& work, const float* a, float* c, size_t rows) {
  const size_t tiles = rows / Rows;
  if (tiles > 0) multiplyTiles<Rows, Vectors>(work, a, c, tiles);
  if constexpr (Rows > 1) {
    const size_t done = tiles * Rows;
    multiplyPanel<(Rows + 1) / 2, Vectors>(work, a + done * work.aStride, c + done * work.cStride,
                                           rows - done);
  }
}

}  // namespace

void gemm(const Gemm& problem, Range panels) {
  static constexpr std::array<float, Panels::kGemmWidth> kNoBias{};
  const Finish& finish = problem.finish;
  for (size_t panel = panels.begin; panel < panels.end; ++panel) {
    const Range columns = problem.layout.columnsOf({panel, panel + 1});
    const Range next = problem.layout.columnsOf({panel + 1, panel + 2});
    const PanelWork work{
        .b = problem.b + columns.begin * problem.layout.depth,
        .bias = finish.bias ? finish.bias + columns.begin : kNoBias.data(),
        .depth = problem.layout.depth,
        .aStride = problem.aStride,
        .cStride = problem.cStride,
        .lastLanes = (columns.size() - 1) % kLanes + 1,
        .nextPanel =
            reinterpret_cast<const std::byte*>(problem.b + next.begin * problem.layout.depth),
        .nextPanelRowBytes = next.size() * sizeof(float),
        .low = simd::splat(finish.low),
        .high = simd::splat(finish.high),
    };
    float* c = problem.c + columns.begin;
    switch (divideUp(columns.size(), kLanes)) {
      case 3: multiplyPanel<3, 3>(work, problem.a, c, problem.rows); break;
      case 2: multiplyPanel<4, 2>(work, problem.a, c, problem.rows); break;
      default: multiplyPanel<6, 1>(work, problem.a, c, problem.rows);
    }
  }
}

}  // namespace lanewise::kernels
