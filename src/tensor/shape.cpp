#include "tensor/shape.h"

#include "base/error.h"
#include "base/size.h"

namespace lanewise {

size_t checkedDimension(int64_t dimension) {
  if (dimension < 0) fail(ErrorCode::InvalidArgument, "dimension ", dimension, " is negative");
  if (std::cmp_greater(dimension, kMaxSize)) {
    fail(ErrorCode::LimitExceeded, "dimension ", dimension, " is past the limit of ", kMaxSize);
  }
  return static_cast<size_t>(dimension);
}

size_t elementCount(std::span<const size_t> shape) {
  // An empty tensor's other axes count too, as in NumPy: kernels multiply some without the rest.
  uint64_t count = 1;
  bool isEmpty = false;
  for (const size_t dimension : shape) {
    isEmpty |= dimension == 0;
    count *= std::max(dimension, size_t{1});
    if (count > kMaxSize) {
      fail(ErrorCode::LimitExceeded, "shape ", shape, " is past the limit of ", kMaxSize,
           " elements");
    }
  }
  return isEmpty ? 0 : static_cast<size_t>(count);
}

Strides contiguousStrides(const Shape& shape) {
  Strides strides(shape.size(), 0);
  size_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<ptrdiff_t>(stride);
    stride *= shape[axis];
  }
  return strides;
}

Strides broadcastStrides(const Shape& shape, size_t rank) {
  Strides strides(rank - shape.size(), 0);
  const Strides own = contiguousStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    strides.push_back(shape[axis] == 1 ? 0 : own[axis]);
  }
  return strides;
}

AxisSplit splitAt(const Shape& shape, size_t axis) {
  const std::span<const size_t> all = shape;
  return {elementCount(all.first(axis)), shape[axis], elementCount(all.subspan(axis + 1))};
}

size_t resolveAxis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    fail(ErrorCode::InvalidArgument, "axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

Axes resolveAxes(std::span<const int64_t> axes, size_t rank) {
  Axes resolved;
  for (const int64_t axis : axes) {
    const size_t index = resolveAxis(axis, rank);
    if (resolved.contains(index)) {
      fail(ErrorCode::InvalidArgument, "axes ", axes, " name axis ", index, " twice");
    }
    resolved.push_back(index);
  }
  return resolved;
}

Axes allAxes(size_t rank) { return {std::from_range, std::views::iota(size_t{0}, rank)}; }

Axes inverted(const Axes& permutation) {
  Axes inverse = permutation;
  for (size_t axis = 0; axis < permutation.size(); ++axis) inverse[permutation[axis]] = axis;
  return inverse;
}

}  // namespace lanewise
