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

/// Taking several rows at once spares most of the loads and stores of `sums`.
template <size_t Rows, class T>
void addScaledRows(const T* factors, const T* rows, size_t stride, size_t columns, T* sums) {
  std::array<simd::Vector<T>, Rows> scales{};
  unroll<Rows>([&]<size_t R> { scales[R] = simd::splat(factors[R]); });
  for (size_t at = 0; at < columns; at += kLanes<T>) {
    auto sum = load(sums + at);
    unroll<Rows>(
        [&]<size_t R> { sum = multiplyAdd(scales[R], load(rows + R * stride + at), sum); });
    simd::storeFirst(sums + at, sum, columns - at);
  }
}

template <class T>
void sumScaledRows(const T* factors, const T* rows, size_t stride, size_t depth, size_t columns,
                   T* sums) {
  constexpr size_t kAtOnce = std::is_same_v<T, float> ? 8 : 1;
  std::fill_n(sums, columns, T{0});
  size_t k = 0;
  for (; k + kAtOnce <= depth; k += kAtOnce)
    addScaledRows<kAtOnce>(factors + k, rows + k * stride, stride, columns, sums);
  for (; k < depth; ++k) addScaledRows<1>(factors + k, rows + k * stride, stride, columns, sums);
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
  if (matrix.columnStride == 1)
    return sumScaledRows(row, matrix.data, matrix.rowStride, depth, columns, result);
  for (size_t first = 0; first < columns; first += 4) {
    std::array<const float*, 4> group{};
    unroll<4>([&]<size_t C> {
      group[C] = matrix.data + std::min(first + C, columns - 1) * matrix.columnStride;
    });
    simd::storeFirst(result + first, fourDots(row, group, depth), columns - first);
  }
}

}  // namespace lanewise::kernels
