#include "kernels/row_product.h"

#include <array>

#include "simd/vector.h"

namespace lanewise::kernels {
namespace {

using simd::Floats;
using simd::kLanes;
using simd::load;
using simd::multiplyAdd;
using simd::unroll;

/// Taking several rows at once spares most of the loads and stores of `sums`. They are `apart` rows
/// apart, because memory serves a few long streams faster than many short ones.
template <size_t Rows, class T>
void addScaledRows(const T* factors, const T* matrix, size_t stride, size_t apart, size_t columns,
                   T* sums) {
  std::array<simd::Vector<T>, Rows> scales{};
  std::array<const T*, Rows> rows{};
  unroll<Rows>([&]<size_t R> {
    scales[R] = simd::splat(factors[R * apart]);
    rows[R] = matrix + R * apart * stride;
  });
  const auto sumAt = [&](size_t at) {
    auto sum = load(sums + at);
    unroll<Rows>([&]<size_t R> { sum = multiplyAdd(scales[R], load(rows[R] + at), sum); });
    return sum;
  };
  constexpr size_t kVectors = Rows;
  for (; Rows > 1 && columns >= kVectors * kLanes<T>; columns -= kVectors * kLanes<T>) {
    unroll<kVectors>([&]<size_t V> { simd::store(sums + V * kLanes<T>, sumAt(V * kLanes<T>)); });
    unroll<Rows>([&]<size_t R> { rows[R] += kVectors * kLanes<T>; });
    sums += kVectors * kLanes<T>;
  }
  for (size_t at = 0; at < columns; at += kLanes<T>) {
    simd::storeFirst(sums + at, sumAt(at), columns - at);
  }
}

template <class T>
void sumScaledRows(const T* factors, const T* rows, size_t stride, size_t depth, size_t columns,
                   T* sums) {
  constexpr size_t kAtOnce = std::is_same_v<T, float> ? 4 : 1;
  std::fill_n(sums, columns, T{0});
  const size_t apart = depth / kAtOnce;
  for (size_t k = 0; k < apart; ++k) {
    addScaledRows<kAtOnce>(factors + k, rows + k * stride, stride, apart, columns, sums);
  }
  for (size_t k = apart * kAtOnce; k < depth; ++k) {
    addScaledRows<1>(factors + k, rows + k * stride, stride, 0, columns, sums);
  }
}

/// The dot products of `row` with four dense columns, one in each lane.
Floats fourDots(const float* row, const std::array<const float*, 4>& columns, size_t depth) {
  std::array<Floats, 4> sums{};
  size_t k = 0;
  for (; k + kLanes<float> <= depth; k += kLanes<float>) {
    unroll<4>(
        [&]<size_t C> { sums[C] = multiplyAdd(load(row + k), load(columns[C] + k), sums[C]); });
  }
  if (k < depth) {
    unroll<4>([&]<size_t C> {
      sums[C] += simd::keepFirst(load(row + k) * load(columns[C] + k), depth - k, 0);
    });
  }
  simd::transpose(sums[0], sums[1], sums[2], sums[3]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

void multiplyRow(DType hub, const void* row, const void* matrix, size_t depth, size_t columns,
                 void* result) {
  visitRealHub(hub, [&]<class T> {
    sumScaledRows(static_cast<const T*>(row), static_cast<const T*>(matrix), columns, depth,
                  columns, static_cast<T*>(result));
  });
}

void multiplyRow(const float* row, MatrixView matrix, size_t depth, size_t columns, float* result) {
  if (matrix.columnStride == 1) {
    return sumScaledRows(row, matrix.data, matrix.rowStride, depth, columns, result);
  }
  for (size_t first = 0; first < columns; first += 4) {
    std::array<const float*, 4> group{};
    unroll<4>([&]<size_t C> {
      group[C] = matrix.data + std::min(first + C, columns - 1) * matrix.columnStride;
    });
    simd::storeFirst(result + first, fourDots(row, group, depth), columns - first);
  }
}

}  // namespace lanewise::kernels
