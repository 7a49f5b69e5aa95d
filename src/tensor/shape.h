#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/per_axis.h"

namespace lanewise {

using Shape = PerAxis<size_t>;
/// Steps between neighbours along each axis, in elements. Zero repeats, and negative reverses.
using Strides = PerAxis<ptrdiff_t>;
/// Distinct axes, each below the rank.
using Axes = PerAxis<size_t>;

/// Checks a dimension that came from a user or a file.
size_t checkedDimension(int64_t dimension);

/// The product of the dimensions, checked against the size limit.
size_t elementCount(std::span<const size_t> shape);

Strides contiguousStrides(const Shape& shape);

/// Strides that read a contiguous tensor of `shape` as if it were broadcast to `rank` axes.
Strides broadcastStrides(const Shape& shape, size_t rank);

/// A shape seen from one axis: all that comes before it, the axis, and all that comes after.
struct AxisSplit {
  size_t outer;
  size_t length;
  size_t inner;
};
AxisSplit splitAt(const Shape& shape, size_t axis);

/// Checks an axis, and counts a negative one from the end.
size_t resolveAxis(int64_t axis, size_t rank);
Axes resolveAxes(std::span<const int64_t> axes, size_t rank);

/// 0, 1, ... rank - 1.
Axes allAxes(size_t rank);
Axes inverted(const Axes& permutation);

/// Item `i` of the result is `items[permutation[i]]`.
template <class T>
PerAxis<T> permuted(const PerAxis<T>& items, const Axes& permutation) {
  PerAxis<T> result;
  for (const size_t axis : permutation) result.push_back(items[axis]);
  return result;
}

}  // namespace lanewise
