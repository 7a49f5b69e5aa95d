#include "kernels/integer_gemm.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/integer_lanes.h"

// With za and zw for the zero points, the sum of (a - za) * (w - zw) is
//   sum(a * w) - za * sum(w - zw) - zw * sum(a),
// so the inner loop multiplies bytes as they are, and each sum starts from the other two terms.
namespace lanewise::kernels {
namespace {

using simd::Bytes;
using simd::Ints;
using simd::kVectorBytes;
using simd::unroll;

constexpr size_t kLanes = Panels::kLanes;
/// Sums wait in a buffer of this many panels, until whole vectors of bytes can be made of them.
constexpr size_t kBufferedPanels = 4;
constexpr size_t kBufferStride = kBufferedPanels * Panels::kGemmWidth;
static_assert(kBufferStride % kSumColumns == 0);

/// Activations in the form that the dot product reads.
struct Rows {
  const uint8_t* data;
  size_t stride;
  /// Null where the weights have no zero points.
  const int32_t* sums;
};

size_t convertedStride(const IntegerPanels& layout) {
  return roundUp(layout.depth, kVectorBytes) * (layout.dot == Dot::Shorts ? 2 : 1);
}

[[gnu::noinline]] void sumRows(const IntegerGemm& problem, int32_t* sums) {
  const size_t depth = problem.layout.depth;
  const size_t whole = depth - depth % kVectorBytes;
  const Bytes tail = simd::keepFirst(~Bytes{}, depth - whole, 0);
  const Bytes flip = simd::splat(problem.a.flipFor(Dot::UnsignedBytes));
  const auto excess =
      static_cast<int32_t>(problem.layout.dot == Dot::SignedBytes ? 128 * depth : 0);
  const uint8_t* row = problem.a.data;
  for (size_t index = 0; index < problem.rows; ++index, row += problem.aStride) {
    Ints sum = simd::sumBytes((simd::load(row + whole) ^ flip) & tail);
    for (size_t at = 0; at < whole; at += kVectorBytes) {
      sum += simd::sumBytes(simd::load(row + at) ^ flip);
    }
    sums[index] = simd::foldLanes(std::plus(), sum)[0] - excess;
  }
}

template <bool Widens>
[[gnu::noinline]] void convertRows(const IntegerGemm& problem, uint8_t* to) {
  const Bytes flip = simd::splat(problem.a.flipFor(problem.layout.dot));
  const size_t depth = problem.layout.depth;
  const size_t stride = problem.aStride;
  const uint8_t* row = problem.a.data;
  for (size_t left = problem.rows; left > 0; --left, row += stride) {
    for (size_t at = 0; at < depth; at += kVectorBytes, to += (Widens ? 2 : 1) * kVectorBytes) {
      const Bytes bytes = simd::load(row + at) ^ flip;
      if constexpr (Widens) {
        simd::store(reinterpret_cast<int32_t*>(to), simd::lowHalfAsShorts(bytes));
        simd::store(reinterpret_cast<int32_t*>(to) + kLanes, simd::highHalfAsShorts(bytes));
      } else {
        simd::store(to, bytes);
      }
    }
  }
}

Rows prepareRows(const IntegerGemm& problem, uint8_t* converted, int32_t* sums) {
  const IntegerPanels& layout = problem.layout;
  if (layout.hasZeroPoints) sumRows(problem, sums);
  Rows rows{converted, convertedStride(layout), layout.hasZeroPoints ? sums : nullptr};
  if (layout.dot == Dot::Shorts) {
    convertRows<true>(problem, converted);
  } else if (problem.a.flipFor(layout.dot) != 0) {
    convertRows<false>(problem, converted);
  } else {
    rows.data = problem.a.data;
    rows.stride = problem.aStride;
  }
  return rows;
}

/// One panel's share of a product.
struct PanelWork {
  const int8_t* b;
  size_t steps;
  const int32_t* zeroPoints;
  /// -za * sum(w - zw)
  std::array<Ints, Panels::kGemmWidth / kLanes> start;
};

/// Computes `tiles` tiles of Height x Vectors, one under the other.
template <Dot Kind, size_t Height, size_t Vectors>
[[gnu::noinline]] void multiplyTiles(const PanelWork& work, Rows rows, int32_t* c, size_t tiles) {
  constexpr size_t kWeightBytes = kLanes * productsPerLane(Kind);
  const DotProduct<Kind> dot;
  for (; tiles > 0; --tiles, rows.data += Height * rows.stride, c += Height * kBufferStride) {
    std::array<std::array<Ints, Vectors>, Height> sums{};
    std::array<const uint8_t*, Height> a{};
    unroll<Height>([&]<size_t R> {
      a[R] = rows.data + R * rows.stride;
      unroll<Vectors>([&]<size_t V> { sums[R][V] = work.start[V]; });
    });
    if (rows.sums) {
      unroll<Height>([&]<size_t R> {
        unroll<Vectors>([&]<size_t V> {
          sums[R][V] -= simd::load(work.zeroPoints + V * kLanes) * rows.sums[R];
        });
      });
      rows.sums += Height;
    }

    const int8_t* b = work.b;
    for (size_t left = work.steps; left > 0; --left, b += Vectors * kWeightBytes) {
      std::array<Ints, Vectors> weights{};
      unroll<Vectors>([&]<size_t V> {
        const int8_t* from = b + V * kWeightBytes;
        weights[V] = Kind == Dot::Shorts ? simd::loadAsShorts(from)
                                         : __builtin_bit_cast(Ints, simd::load(from));
      });
      unroll<Height>([&]<size_t R> {
        int32_t lane = 0;
        std::memcpy(&lane, a[R], sizeof lane);
        a[R] += sizeof lane;
        unroll<Vectors>(
            [&]<size_t V> { sums[R][V] = dot(weights[V], simd::splat(lane), sums[R][V]); });
      });
    }

    unroll<Height>([&]<size_t R> {
      unroll<Vectors>(
          [&]<size_t V> { simd::store(c + R * kBufferStride + V * kLanes, sums[R][V]); });
    });
  }
}

/// Covers the rows with the tallest tile, and what is left with shorter ones.
template <Dot Kind, size_t Height, size_t Vectors>
void multiplyPanel(const PanelWork& work, Rows rows, int32_t* c, size_t count) {
  const size_t tiles = count / Height;
  if (tiles > 0) multiplyTiles<Kind, Height, Vectors>(work, rows, c, tiles);
  if constexpr (Height > 1) {
    const size_t done = tiles * Height;
    rows.data += done * rows.stride;
    if (rows.sums) rows.sums += done;
    multiplyPanel<Kind, Vectors == 3 ? Height - 1 : 1, Vectors>(
        work, rows, c + done * kBufferStride, count - done);
  }
}

void sumPanel(const IntegerGemm& problem, const Rows& rows, Range columns, int32_t* c) {
  const IntegerPanels& layout = problem.layout;
  const auto* columnSums = reinterpret_cast<const int32_t*>(problem.b) + columns.begin;
  PanelWork work{.b = reinterpret_cast<const int8_t*>(problem.b) + 2 * layout.listBytes() +
                      columns.begin * layout.columnBytes(),
                 .steps = layout.panels().depth,
                 .zeroPoints = columnSums + layout.panels().paddedColumns()};
  for (size_t vector = 0; vector < work.start.size(); ++vector) {
    work.start[vector] =
        simd::load(columnSums + vector * kLanes) * -problem.a.zeroPointFor(layout.dot);
  }
  visitDot(layout.dot, [&]<Dot Kind> {
    switch (divideUp(columns.size(), kLanes)) {
      case 3: return multiplyPanel<Kind, 3, 3>(work, rows, c, problem.rows);
      case 2: return multiplyPanel<Kind, 4, 2>(work, rows, c, problem.rows);
      default: return multiplyPanel<Kind, 6, 1>(work, rows, c, problem.rows);
    }
  });
}

/// Adds `offsets` to the sums of each row on their way out.
template <bool ToBytes>
[[gnu::always_inline]] inline void writeRows(const SumTarget& target, const int32_t* sums,
                                             Range rows, Range columns, const SumVectors& offsets) {
  SumWriter<ToBytes> writer(target, rows.begin, columns);
  sums += rows.begin * kBufferStride;
  for (size_t left = rows.size(); left > 0; --left, sums += kBufferStride) {
    SumVectors row{};
    unroll<kSumVectors>([&]<size_t V> { row[V] = simd::load(sums + V * kLanes) + offsets[V]; });
    writer.write(row);
  }
}

template <bool ToBytes>
[[gnu::noinline]] void writeSums(const IntegerGemm& problem, const int32_t* sums, Range columns) {
  writeRows<ToBytes>(problem.target, sums, {0, problem.rows}, columns, {});
}

/// All rows were summed with one zero point, so each group is moved to its own.
[[gnu::noinline]] void writeGroups(const IntegerGemm& problem, const int32_t* sums, Range columns) {
  const auto [size, firstRow, zeroPoints, scaleStride] = problem.groups;
  const auto* columnSums = reinterpret_cast<const int32_t*>(problem.b) + columns.begin;
  const auto* scales = static_cast<const float*>(problem.target.scales.data);
  SumTarget target = problem.target;
  Range rows{0, 0};
  for (size_t group = firstRow / size; rows.end < problem.rows; ++group) {
    rows = {rows.end, std::min((group + 1) * size - firstRow, problem.rows)};
    const uint8_t own = zeroPoints[group];
    const int32_t shift =
        problem.a.zeroPoint - (problem.a.isSigned ? static_cast<int8_t>(own) : own);
    SumVectors offsets{};
    unroll<kSumVectors>(
        [&]<size_t V> { offsets[V] = simd::load(columnSums + V * kLanes) * shift; });
    target.scales.data = scales + group * scaleStride;
    writeRows<false>(target, sums, rows, columns, offsets);
  }
}

}  // namespace

Dot fastestGemmDot(const ByteMatrix& weights, size_t count) {
  int8_t low = 0;
  int8_t high = 0;
  const ByteMatrix flat{weights.data, weights.isSigned, 1};
  for (size_t at = 0; at < count; ++at) {
    low = std::min(low, static_cast<int8_t>(flat.at(at, 0)));
    high = std::max(high, static_cast<int8_t>(flat.at(at, 0)));
  }
  return fastestDot(low, high);
}

void packIntegerPanels(const IntegerPanels& layout, const ByteMatrix& weights, std::byte* packed) {
  std::fill_n(packed, layout.bytes(), std::byte{0});
  const Panels panels = layout.panels();
  const size_t group = productsPerLane(layout.dot);
  auto* columnSums = reinterpret_cast<int32_t*>(packed);
  int32_t* zeroPoints = columnSums + panels.paddedColumns();
  auto* first = reinterpret_cast<int8_t*>(zeroPoints + panels.paddedColumns());
  const ByteMatrix source = weights;
  const size_t depth = layout.depth;
  for (size_t panel = 0; panel < panels.count(); ++panel) {
    const Range columns = panels.columnsOf({panel, panel + 1});
    const size_t width = roundUp(columns.size(), kLanes);
    for (size_t column = columns.begin; column < columns.end; ++column) {
      int8_t* to = first + columns.begin * layout.columnBytes() + (column - columns.begin) * group;
      int32_t sum = 0;
      for (size_t k = 0; k < depth; ++k) {
        const size_t within = k & (group - 1);
        const int32_t weight = source.at(k, column);
        to[(k - within) * width + within] = static_cast<int8_t>(weight);
        sum += weight;
      }
      zeroPoints[column] = source.zeroPoint(column);
      columnSums[column] = sum - static_cast<int32_t>(depth) * zeroPoints[column];
    }
  }
}

size_t integerGemmWorkspaceBytes(const IntegerPanels& layout, size_t rows) {
  return checkedMultiply(rows, (kBufferStride + 1) * sizeof(int32_t) + convertedStride(layout));
}

void integerGemm(const IntegerGemm& problem, Range panels, std::byte* workspace) {
  auto* buffer = reinterpret_cast<int32_t*>(workspace);
  auto* converted = reinterpret_cast<uint8_t*>(buffer + problem.rows * kBufferStride);
  auto* rowSums =
      reinterpret_cast<int32_t*>(converted + problem.rows * convertedStride(problem.layout));
  const Rows rows = prepareRows(problem, converted, rowSums);
  const Panels layout = problem.layout.panels();
  const auto writeAll = sizeOf(problem.target.dtype) == 1 ? writeSums<true> : writeSums<false>;
  const auto write = problem.groups.size > 0 ? writeGroups : writeAll;

  for (size_t first = panels.begin; first < panels.end; first += kBufferedPanels) {
    const Range buffered{first, std::min(first + kBufferedPanels, panels.end)};
    const Range columns = layout.columnsOf(buffered);
    for (size_t panel = buffered.begin; panel < buffered.end; ++panel) {
      const Range own = layout.columnsOf({panel, panel + 1});
      sumPanel(problem, rows, own, buffer + (own.begin - columns.begin));
    }
    for (size_t column = columns.begin; column < columns.end; column += kSumColumns) {
      write(problem, buffer + (column - columns.begin),
            {column, std::min(column + kSumColumns, columns.end)});
    }
  }
}

}  // namespace lanewise::kernels
