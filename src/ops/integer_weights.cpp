#include "ops/integer_weights.h"

namespace lanewise::ops {
namespace {

kernels::IntegerPanels panelsForAny(size_t depth, size_t columns) {
  return {kernels::fastestDot(INT8_MIN, INT8_MAX), depth, columns};
}

}  // namespace

IntegerWeights IntegerWeights::ofMatrices(const Shape& shape) {
  Shape stack = shape;
  const size_t columns = stack.size() > 1 ? stack.pop_back() : 1;
  IntegerWeights weights;
  weights.panels = panelsForAny(stack.pop_back(), columns);
  weights.matrices = elementCount(stack);
  return weights;
}

IntegerWeights IntegerWeights::ofFilters(const Shape& shape, size_t groups) {
  const size_t depth = elementCount(std::span(shape).subspan(1));
  IntegerWeights weights;
  weights.areFilters_ = true;
  if (shape.back() == 1 && shape[0] == groups) {
    const size_t width = shape[shape.size() - 2];
    weights.depthwise = {kernels::Dot::Shorts, divideUp(depth, width), width, groups};
  } else {
    weights.matrices = groups;
  }
  weights.panels = panelsForAny(depth, shape[0] / weights.matrices);
  return weights;
}

kernels::ByteMatrix IntegerWeights::matrix(const Source& source, size_t index) const {
  const size_t depth = panels.depth;
  const size_t width = panels.columns;
  return {.data = reinterpret_cast<const uint8_t*>(source.data) + index * depth * width,
          .isSigned = source.dtype == DType::Int8,
          .rowStride = areFilters_ ? 1 : width,
          .columnStride = areFilters_ ? depth : 1,
          .zeroPoints = source.zeroPoints + (areFilters_ ? index * width : 0)};
}

void IntegerWeights::specialize(const Source& source) {
  const kernels::ByteMatrix first = matrix(source, 0);
  if (depthwise) return depthwise->specialize(first);
  panels.dot = kernels::fastestGemmDot(first, matrices * panels.depth * panels.columns);
  const std::span zeroPoints(source.zeroPoints, columns());
  if (!zeroPoints.empty() &&
      std::ranges::count(zeroPoints, zeroPoints[0]) == std::ssize(zeroPoints)) {
    panels.zeroPoint = first.zeroPoint(0);
  }
}

void IntegerWeights::pack(const Source& source, std::byte* packed, Range units) const {
  if (depthwise) return kernels::packDepthwiseLanes(*depthwise, matrix(source, 0), packed);
  for (size_t index = units.begin; index < units.end; ++index) {
    kernels::packIntegerPanels(panels, matrix(source, index), packed + index * panels.bytes());
  }
}

}  // namespace lanewise::ops
