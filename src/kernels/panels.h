#pragma once

#include <cstddef>

#include "base/size.h"

namespace lanewise::kernels {

/// A `depth` x `columns` matrix in the order that a kernel reads it: panels of a few vectors'
/// width, each stored row by row, with zeros in the lanes past the last column.
struct Panels {
  static constexpr size_t kLanes = 4;
  static constexpr size_t kGemmWidth = 3 * kLanes;
  static constexpr size_t kDepthwiseWidth = kLanes;

  size_t depth = 0;
  size_t columns = 0;
  size_t width = kGemmWidth;

  constexpr size_t count() const { return divideUp(columns, width); }
  constexpr size_t paddedColumns() const { return roundUp(columns, kLanes); }

  size_t floats() const { return checkedMultiply(depth, paddedColumns()); }

  constexpr size_t firstColumn(size_t panel) const {
    if (panel >= count()) return columns;
    // A last panel of one vector would run at half speed, so it takes one from its neighbour.
    const bool borrows = panel > 0 && width > kLanes && paddedColumns() - panel * width == kLanes;
    return panel * width - (borrows ? kLanes : 0);
  }
  constexpr Range columnsOf(Range panels) const {
    return {firstColumn(panels.begin), firstColumn(panels.end)};
  }

  bool operator==(const Panels&) const = default;
};

struct MatrixView {
  const float* data;
  size_t rowStride;
  size_t columnStride;
};

/// Writes `panels` of the packed matrix.
void packPanels(const Panels& layout, MatrixView matrix, float* packed, Range panels);

}  // namespace lanewise::kernels
