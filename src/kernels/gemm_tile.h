#pragma once

#include <array>

#include "kernels/gemm.h"
#include "simd/vector.h"

// What the loops of a float matrix product are made of.
namespace lanewise::kernels {

/// One panel's share of a product.
struct PanelWork {
  const float* b;
  const float* bias;
  size_t depth;
  size_t aStride;
  const size_t* aOffsets;
  size_t cStride;
  /// The first result of the whole product, and its addend if it has one.
  const float* firstResult;
  const float* firstAddend;
  /// The first column, and how many there are.
  size_t column;
  size_t columns;
  /// Read a little at a time while this panel is multiplied, which brings it into the cache.
  const std::byte* nextPanel;
  size_t nextPanelRowBytes;
  simd::Floats low;
  simd::Floats high;
};

inline PanelWork workOf(const Gemm& problem, size_t panel) {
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
      .firstResult = problem.c,
      .firstAddend = finish.addend,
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
struct GemmTile {
  std::array<std::array<simd::Floats, Vectors>, Rows> sums{};

  [[gnu::always_inline]] void startFrom(const float* bias) {
    simd::unroll<Rows>([&]<size_t R> {
      simd::unroll<Vectors>([&]<size_t V> { sums[R][V] = simd::load(bias + V * Panels::kLanes); });
    });
  }

  /// Adds a row of `b` times the element of `a` that `elementOf` gives for each row.
  [[gnu::always_inline]] void add(const float* b, const auto& elementOf) {
    std::array<simd::Floats, Vectors> right{};
    simd::unroll<Vectors>([&]<size_t V> { right[V] = simd::load(b + V * Panels::kLanes); });
    simd::unroll<Rows>([&]<size_t R> {
      const simd::Floats element = simd::splat(elementOf(R));
      simd::unroll<Vectors>(
          [&]<size_t V> { sums[R][V] = simd::multiplyAdd(element, right[V], sums[R][V]); });
    });
  }

  [[gnu::always_inline]] void finish(const PanelWork& work, float* c) {
    const size_t stride = work.cStride;
    if (work.firstAddend) {
      const float* addend = work.firstAddend + (c - work.firstResult);
      simd::unroll<Rows>([&]<size_t R> {
        simd::unroll<Vectors>(
            [&]<size_t V> { sums[R][V] += simd::load(addend + R * stride + V * Panels::kLanes); });
      });
    }
    const simd::Floats low = work.low;
    const simd::Floats high = work.high;
    const size_t lastLanes = work.columns - (Vectors - 1) * Panels::kLanes;
    simd::unroll<Rows>([&]<size_t R> {
      simd::unroll<Vectors>([&]<size_t V> {
        simd::storeFirst(c + V * Panels::kLanes, simd::clamp(sums[R][V], low, high),
                         V + 1 < Vectors ? Panels::kLanes : lastLanes);
      });
      c += stride;
    });
  }
};

}  // namespace lanewise::kernels
