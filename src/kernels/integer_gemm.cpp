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
using simd::Floats;
using simd::Ints;
using simd::kVectorBytes;
using simd::unroll;

constexpr size_t kLanes = simd::kLanes<int32_t>;

/// Activations in the form that the dot product reads.
struct Rows {
  const uint8_t* data;
  size_t stride;
  /// -zw * sum(a), or null where that is zero. Where each column has its own zw, it is left out.
  const int32_t* terms;
};

size_t convertedStride(const IntegerPanels& layout) {
  return roundUp(layout.depth, kVectorBytes) * (layout.dot == Dot::Shorts ? 2 : 1);
}

/// Sums rows, four at a time, and multiplies each sum by `factor`. It may write three too many.
template <Dot Kind>
[[gnu::noinline]] void sumRows(const Rows& rows, size_t count, size_t depth, int32_t factor,
                               int32_t* results) {
  const size_t bytes = depth * sizeof(int32_t) / productsPerLane(Kind);
  const size_t last = roundUp(std::max(bytes, size_t{1}), kVectorBytes) - kVectorBytes;
  const Ints ones = simd::splat(Kind == Dot::Shorts ? 0x10001 : 0x1010101);
  const auto lastOnes =
      __builtin_bit_cast(Ints, simd::keepFirst(__builtin_bit_cast(Bytes, ones), bytes - last, 0));
  const DotProduct<Kind> dot;
  for (size_t row = 0; row < count; row += kLanes) {
    std::array<const uint8_t*, kLanes> a{};
    unroll<kLanes>(
        [&]<size_t R> { a[R] = rows.data + std::min(row + R, count - 1) * rows.stride; });
    std::array<Ints, kLanes> sums{};
    const auto add = [&](Ints weights, size_t at) {
      unroll<kLanes>([&]<size_t R> {
        sums[R] = dot(weights, __builtin_bit_cast(Ints, simd::load(a[R] + at)), sums[R]);
      });
    };
#pragma clang loop unroll(disable)
    for (size_t at = 0; at < last; at += kVectorBytes) add(ones, at);
    add(lastOnes, last);
    simd::transpose(sums[0], sums[1], sums[2], sums[3]);
    simd::store(results + row, (sums[0] + sums[1] + sums[2] + sums[3]) * factor);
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
  Rows rows{converted, convertedStride(layout)};
  if (layout.dot == Dot::Shorts) {
    convertRows<true>(problem, converted);
  } else if (problem.a.flipFor(layout.dot) != 0) {
    convertRows<false>(problem, converted);
  } else {
    rows.data = problem.a.data;
    rows.stride = problem.aStride;
  }
  if (layout.zeroPoint != 0) {
    visitDot(layout.dot, [&]<Dot Kind> {
      sumRows<Kind>(rows, problem.rows, layout.depth, -layout.zeroPoint.value_or(1), sums);
    });
    rows.terms = sums;
  }
  return rows;
}

/// The weights of a writer's columns.
struct Columns {
  const int8_t* data;
  size_t panelBytes;
  /// Null where all share one.
  const int32_t* zeroPoints;
};

template <Dot Kind>
constexpr size_t kVectorOfWeights = kLanes * productsPerLane(Kind);

/// The inner loop, for a tile whose parts go through `a` or through `b`, while the other is shared.
template <Dot Kind, size_t Parts, size_t Height, size_t Width>
[[gnu::always_inline]] inline void sumProducts(Tile<Parts>& tile,
                                               std::array<const uint8_t*, Height> a,
                                               std::array<const int8_t*, Width> b,
                                               size_t panelBytes) {
  const DotProduct<Kind> dot;
  for (const int8_t* end = b[0] + panelBytes; b[0] != end;) {
    tile.forEach([&]<size_t P, size_t V>(Ints& sums) {
      const int8_t* from = b[P % Width] + V * kVectorOfWeights<Kind>;
      int32_t lane = 0;
      std::memcpy(&lane, a[P % Height], sizeof lane);
      sums = dot(Kind == Dot::Shorts ? simd::loadAsShorts(from)
                                     : __builtin_bit_cast(Ints, simd::load(from)),
                 simd::splat(lane), sums);
    });
    unroll<Height>([&]<size_t R> { a[R] += sizeof(int32_t); });
    unroll<Width>([&]<size_t P> { b[P] += 2 * kVectorOfWeights<Kind>; });
  }
}

/// Takes `Height` rows through all the writer's panels, one panel at a time.
template <Dot Kind, bool ToBytes, size_t Height>
[[gnu::noinline]] void multiplyRows(const Rows& rows, size_t row, const Columns& weights,
                                    const TileWriter& writer) {
  std::array<const uint8_t*, Height> a{};
  unroll<Height>([&]<size_t R> { a[R] = rows.data + (row + R) * rows.stride; });
  const int32_t* rowTerms = rows.terms ? rows.terms + row : nullptr;
  auto [b, panelBytes, zeroPoints] = weights;
  const size_t stride = writer.stride();
  uint8_t* to = writer.data() + row * stride;
  for (const ColumnTerms& terms : writer.panels()) {
    Tile<Height> tile{};
    tile.forEach([&]<size_t, size_t V>(Ints& sums) { sums = terms.start[V]; });
    if (zeroPoints) {
      tile.forEach([&]<size_t R, size_t V>(Ints& sums) {
        sums += simd::load(zeroPoints + V * kLanes) * rowTerms[R];
      });
      zeroPoints += kIntegerPanelWidth;
    } else if (rowTerms) {
      tile.forEach([&]<size_t R, size_t>(Ints& sums) { sums += rowTerms[R]; });
    }
    sumProducts<Kind>(tile, a, std::array{b}, panelBytes);
    writer.write<ToBytes, 0>(tile, &terms, to, stride);
    b += panelBytes;
    to += kPartBytes<ToBytes>;
  }
}

/// Takes one row through several panels at a time, so that no sum waits for the one before it.
template <Dot Kind, bool ToBytes>
[[gnu::noinline]] void multiplyRow(const Rows& rows, size_t row, const Columns& weights,
                                   const TileWriter& writer) {
  constexpr size_t kWidth = 4;
  const std::span panels = writer.panels();
  const Ints rowTerm = simd::splat(rows.terms ? rows.terms[row] : 0);
  for (size_t first = 0; first < panels.size(); first += kWidth) {
    const size_t count = std::min(kWidth, panels.size() - first);
    std::array<const int8_t*, kWidth> b{};
    Tile<kWidth> tile{};
    tile.forEach([&]<size_t P, size_t V>(Ints& sums) {
      const size_t panel = first + std::min(P, count - 1);
      b[P] = weights.data + panel * weights.panelBytes;
      sums = rowTerm;
      if (weights.zeroPoints) sums *= simd::load(weights.zeroPoints + (2 * panel + V) * kLanes);
      sums += panels[panel].start[V];
    });
    sumProducts<Kind>(tile, std::array{rows.data + row * rows.stride}, b, weights.panelBytes);
    writer.write<ToBytes, 1>(tile, &panels[first],
                             writer.data() + row * writer.stride() + first * kPartBytes<ToBytes>,
                             kPartBytes<ToBytes>, count);
  }
}

template <Dot Kind, bool ToBytes>
void multiply(const Rows& rows, size_t count, const Columns& weights, const TileWriter& writer) {
  size_t row = 0;
  // Only the single instruction leaves registers for six rows. Eight are better as two fours.
  if constexpr (Kind == Dot::UnsignedBytes) {
    for (; count - row >= 6 && (count - row) / 2 != 4; row += 6) {
      multiplyRows<Kind, ToBytes, 6>(rows, row, weights, writer);
    }
  }
  for (; count - row >= 4; row += 4) multiplyRows<Kind, ToBytes, 4>(rows, row, weights, writer);
  for (; row < count; ++row) multiplyRow<Kind, ToBytes>(rows, row, weights, writer);
}

struct RowTerms {
  Ints zeroPoint;
  Floats factor;
};

/// Turns sums into floats in place. `termsOf` counts from the first of `rows`. This rounds as
/// `TileWriter` does, so a row has the same bits with or without company.
void finishRows(const IntegerGemm& problem, Range rows, Range columns, const auto termsOf) {
  const SumTarget target = problem.target;
  const auto* scales = static_cast<const float*>(target.scales.data);
  const auto* biases = static_cast<const float*>(target.bias);
  const Floats low = simd::splat(target.low);
  const Floats high = simd::splat(target.high);
  for (size_t at = columns.begin; at < columns.end; at += kLanes) {
    const Ints columnSums = simd::load(reinterpret_cast<const int32_t*>(problem.b) + at);
    const Floats scale = target.scales.repeats ? simd::splat(*scales) : simd::load(scales + at);
    const Floats bias = biases ? simd::load(biases + at) : Floats{};
    float* results = static_cast<float*>(target.data) + rows.begin * target.stride + at;
    for (size_t row = 0; row < rows.size(); ++row, results += target.stride) {
      const auto [zeroPoint, factor] = termsOf(row);
      const Ints sums = __builtin_bit_cast(Ints, simd::load(results)) - columnSums * zeroPoint;
      const Floats value = simd::multiplyAdd(simd::toFloats(sums), scale * factor, bias);
      simd::storeFirst(results, simd::clamp(value, low, high), columns.end - at);
    }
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
  const size_t group = productsPerLane(layout.dot);
  auto* columnSums = reinterpret_cast<int32_t*>(packed);
  int32_t* zeroPoints = columnSums + layout.paddedColumns();
  auto* first = reinterpret_cast<int8_t*>(zeroPoints + layout.paddedColumns());
  const ByteMatrix source = weights;
  const size_t depth = layout.depth;
  for (size_t column = 0; column < layout.columns; ++column) {
    const size_t lane = column % kIntegerPanelWidth;
    int8_t* to = first + (column - lane) * layout.columnBytes() + lane * group;
    int32_t sum = 0;
    for (size_t k = 0; k < depth; ++k) {
      const size_t within = k & (group - 1);
      const int32_t weight = source.at(k, column);
      to[(k - within) * kIntegerPanelWidth + within] = static_cast<int8_t>(weight);
      sum += weight;
    }
    zeroPoints[column] = source.zeroPoint(column);
    columnSums[column] = sum - static_cast<int32_t>(depth) * zeroPoints[column];
  }
}

size_t integerGemmWorkspaceBytes(const IntegerPanels& layout, size_t rows) {
  return checkedMultiply(roundUp(rows, kLanes), sizeof(int32_t) + convertedStride(layout) +
                                                    TileWriter::spareBytes(layout.columns));
}

void integerGemm(const IntegerGemm& problem, Range columns, std::byte* workspace) {
  const IntegerPanels& layout = problem.layout;
  auto* converted = reinterpret_cast<uint8_t*>(workspace);
  auto* rowSums = reinterpret_cast<int32_t*>(converted + problem.rows * convertedStride(layout));
  const Rows rows = prepareRows(problem, converted, rowSums);
  const auto* columnSums = reinterpret_cast<const int32_t*>(problem.b);
  const int32_t* zeroPoints = columnSums + layout.paddedColumns();
  const auto* panels = reinterpret_cast<const int8_t*>(zeroPoints + layout.paddedColumns());

  // All the rows go over one chunk of the weights, which stays in the second-level cache.
  constexpr size_t kCachedBytes = 256 * 1024;
  const size_t chunk =
      std::min(roundUp(kCachedBytes / (layout.depth + 1) + 1, 4 * kIntegerPanelWidth),
               TileWriter::kMostColumns);
  for (size_t first = columns.begin; first < columns.end; first += chunk) {
    TileWriter writer(problem.target, {first, std::min(first + chunk, columns.end)}, columnSums,
                      -problem.a.zeroPointFor(layout.dot),
                      reinterpret_cast<std::byte*>(rowSums + problem.rows));
    const Columns weights{panels + first * layout.columnBytes(),
                          kIntegerPanelWidth * layout.columnBytes(),
                          layout.zeroPoint ? nullptr : zeroPoints + first};
    visitKernel(layout.dot, problem.target, [&]<Dot Kind, bool ToBytes> {
      multiply<Kind, ToBytes>(rows, problem.rows, weights, writer);
    });
    writer.flush(problem.rows);
  }
}

void startIntegerGemm(IntegerGemm problem, Range columns, std::byte* workspace) {
  problem.a.zeroPoint -= problem.a.zeroPointFor(problem.layout.dot);
  problem.target = {.data = problem.target.data, .stride = problem.target.stride};
  integerGemm(problem, columns, workspace);
}

void finishIntegerGemm(const IntegerGemm& problem, Range columns, const ByteFit* fits) {
  const Dot dot = problem.layout.dot;
  if (!fits) {
    const RowTerms same{simd::splat(problem.a.zeroPointFor(dot)),
                        simd::splat(problem.target.factor)};
    return finishRows(problem, {0, problem.rows}, columns, [same](size_t /*row*/) { return same; });
  }
  // More rows than this, at a stride of whole pages, would evict each other from the cache.
  std::array<RowTerms, 8> terms;  // NOLINT(*-member-init): written before read
  for (size_t first = 0; first < problem.rows; first += terms.size()) {
    const Range rows{first, std::min(first + terms.size(), problem.rows)};
    for (size_t row = 0; row < rows.size(); ++row) {
      Activations a = problem.a;
      a.zeroPoint = static_cast<int32_t>(fits[first + row].zeroPoint);
      terms[row] = {simd::splat(a.zeroPointFor(dot)), simd::splat(fits[first + row].scale)};
    }
    finishRows(problem, rows, columns, [&](size_t row) { return terms[row]; });
  }
}

}  // namespace lanewise::kernels
