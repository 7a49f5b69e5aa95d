#include "kernels/reduce.h"

#include <array>
#include <limits>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::kLanes;
using simd::unroll;
using simd::Vector;

/// Independent accumulators, to hide the latency of each step.
constexpr size_t kVectors = 4;
/// Steps taken before a partial result joins the total. Two levels keep long float sums accurate.
constexpr size_t kBlock = 256;

template <Reduction R, class T>
struct Reducer {
  using Limits = std::numeric_limits<T>;
  using Block = std::array<Vector<T>, kVectors>;
  static constexpr size_t kWidth = kVectors * kLanes<T>;

  static constexpr T identity() {
    if (R == Reduction::Max) return Limits::has_infinity ? -Limits::infinity() : Limits::min();
    if (R == Reduction::Min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
    return R == Reduction::Product ? 1 : 0;
  }

  static Vector<T> combine(Vector<T> a, Vector<T> b) {
    if constexpr (R == Reduction::Max) return simd::maximum(a, b);
    if constexpr (R == Reduction::Min) return simd::minimum(a, b);
    return R == Reduction::Product ? a * b : a + b;
  }

  /// Reduces `count` runs of `kWidth` elements that start `step` apart, lane by lane.
  [[gnu::noinline]] static void reduceRuns(const T* input, size_t count, size_t step,
                                           Block& totals) {
    totals.fill(simd::splat(identity()));
    for (size_t done = 0; done < count; done += kBlock) {
      Block partial;
      partial.fill(simd::splat(identity()));
      for (size_t left = std::min(kBlock, count - done); left > 0; --left, input += step) {
        unroll<kVectors>(
            [&]<size_t V> { partial[V] = combine(partial[V], simd::load(input + V * kLanes<T>)); });
      }
      unroll<kVectors>([&]<size_t V> { totals[V] = combine(totals[V], partial[V]); });
    }
  }

  /// Four rows at a time share the work of folding lanes. At the end, the last row fills the gaps.
  static void reduceShortRows(size_t length, const T* input, T* output, Range rows) {
    const size_t whole = (length - 1) / 4 * 4;
    const T* last = input + (rows.end - 1) * length;
    for (size_t row = rows.begin; row < rows.end; row += 4) {
      std::array<const T*, 4> starts{};
      Block lines;
      unroll<4>([&]<size_t V> {
        starts[V] = std::min(input + (row + V) * length, last);
        lines[V] = simd::keepFirst(simd::load(starts[V] + whole), length - whole, identity());
      });
      for (size_t at = 0; at < whole; at += 4) {
        unroll<4>([&]<size_t V> { lines[V] = combine(lines[V], simd::load(starts[V] + at)); });
      }
      simd::transpose(lines[0], lines[1], lines[2], lines[3]);
      simd::storeFirst(output + row,
                       combine(combine(lines[0], lines[2]), combine(lines[1], lines[3])),
                       rows.end - row);
    }
  }

  static void reduceRows(size_t length, const T* input, T* output, Range rows) {
    Block totals;
    for (size_t row = rows.begin; row < rows.end; ++row) {
      const T* next = input + row * length;
      Vector<T> total = simd::splat(identity());
      if (length >= kWidth) {
        reduceRuns(next, length / kWidth, kWidth, totals);
        total = combine(combine(totals[0], totals[1]), combine(totals[2], totals[3]));
      }
      for (size_t at = length - length % kWidth; at < length; at += kLanes<T>) {
        total = combine(total, simd::keepFirst(simd::load(next + at), length - at, identity()));
      }
      output[row] = simd::foldLanes(combine, total)[0];
    }
  }

  static void reduceColumns(AxisSplit shape, const T* input, T* output, Range columns) {
    // A band of rows at a time, so that every cache line and page is used while it is at hand.
    const size_t band = shape.inner <= kWidth ? shape.length : 16;
    size_t row = 0;
    do {
      const size_t rows = std::min(band, shape.length - row);
      for (size_t column = columns.begin; column < columns.end; column += kWidth) {
        Block totals;
        reduceRuns(input + row * shape.inner + column, rows, shape.inner, totals);
        size_t at = column;
        for (size_t v = 0; v < kVectors && at < columns.end; ++v, at += kLanes<T>) {
          const auto total = row == 0 ? totals[v] : combine(simd::load(output + at), totals[v]);
          simd::storeFirst(output + at, total, columns.end - at);
        }
      }
      row += rows;
    } while (row < shape.length);
  }

  static void run(AxisSplit shape, const T* input, T* output, Range units) {
    if constexpr (std::is_same_v<T, float>) {
      if (shape.inner == 1 && shape.length > 0 && shape.length < 2 * kWidth) {
        return reduceShortRows(shape.length, input, output, units);
      }
    }
    if (shape.inner == 1) return reduceRows(shape.length, input, output, units);
    forEachRow(units, shape.inner, [&](size_t outer, Range columns) {
      reduceColumns(shape, input + outer * shape.length * shape.inner, output + outer * shape.inner,
                    columns);
    });
  }
};

/// The index of the first element that nothing beats, among `length` that are `step` apart.
template <bool Largest, class T>
size_t findExtreme(const T* input, size_t length, ptrdiff_t step) {
  size_t found = 0;
  T best = *input;
  for (size_t index = 0; index < length; ++index, input += step) {
    const T value = *input;
    if (Largest ? value <= best : value >= best) [[likely]]
      continue;
    if (value != value) return index;  // NOLINT(misc-redundant-expression): NaN
    best = value;
    found = index;
  }
  return found;
}

}  // namespace

void reduce(Reduction reduction, DType hub, AxisSplit shape, const void* input, void* output,
            Range units) {
  visitRealHub(hub, [&]<class T> {
    using enum Reduction;
    constexpr std::array kKernels{Reducer<Sum, T>::run, Reducer<Product, T>::run,
                                  Reducer<Max, T>::run, Reducer<Min, T>::run};
    kKernels[std::to_underlying(reduction)](shape, static_cast<const T*>(input),
                                            static_cast<T*>(output), units);
  });
}

void argExtreme(ArgSearch search, DType hub, AxisSplit shape, const void* input, int64_t* output,
                Range units) {
  visitRealHub(hub, [&]<class T> {
    const auto find = search.largest ? findExtreme<true, T> : findExtreme<false, T>;
    const auto step = static_cast<ptrdiff_t>(shape.inner);
    const size_t last = shape.length - 1;
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const size_t column = unit % shape.inner;
      const T* line = static_cast<const T*>(input) + (unit - column) * shape.length + column;
      output[unit] = search.last ? last - find(line + last * shape.inner, shape.length, -step)
                                 : find(line, shape.length, step);
    }
  });
}

void cumulate(Scan scan, DType hub, AxisSplit shape, const void* input, void* output, Range units) {
  visitRealHub(hub, [&]<class T> {
    const size_t step = scan.reverse ? -shape.inner : shape.inner;
    const size_t first = scan.reverse ? (shape.length - 1) * shape.inner : 0;
    forEachRow(units, shape.inner, [&](size_t outer, Range columns) {
      for (size_t column = columns.begin; column < columns.end; column += kLanes<T>) {
        Vector<T> sum = simd::splat<T>(scan.product ? 1 : 0);
        size_t at = outer * shape.length * shape.inner + first + column;
        for (size_t left = shape.length; left > 0; --left, at += step) {
          const Vector<T> term = simd::load(static_cast<const T*>(input) + at);
          const Vector<T> next = scan.product ? sum * term : sum + term;
          simd::storeFirst(static_cast<T*>(output) + at, scan.exclusive ? sum : next,
                           columns.end - column);
          sum = next;
        }
      }
    });
  });
}

}  // namespace lanewise::kernels
