#pragma once

#include "base/size.h"
#include "kernels/integer_product.h"
#include "kernels/panels.h"

namespace lanewise::kernels {

/// A packed matrix of weights: two lists of int32 by column, and then panels. A row of a panel
/// holds, for each column, the few weights that one lane of the dot product takes.
struct IntegerPanels {
  Dot dot = Dot::Shorts;
  size_t depth = 0;
  size_t columns = 0;
  /// Some zero point is not zero, as `ByteMatrix` reads it.
  bool hasZeroPoints = true;

  Panels panels() const { return {divideUp(depth, productsPerLane(dot)), columns}; }
  size_t listBytes() const { return checkedMultiply(panels().paddedColumns(), sizeof(int32_t)); }
  size_t columnBytes() const { return roundUp(depth, productsPerLane(dot)); }
  size_t bytes() const {
    return checkedMultiply(panels().paddedColumns(), columnBytes() + 2 * sizeof(int32_t));
  }
};

/// The fastest that is exact for `count` adjacent weights.
Dot fastestGemmDot(const ByteMatrix& weights, size_t count);

void packIntegerPanels(const IntegerPanels& layout, const ByteMatrix& weights, std::byte* packed);

/// Runs of rows that were quantised apart, so that each has its own zero point and scales.
/// The target must be float32.
struct RowGroups {
  /// The rows in a group, or zero if there are no groups.
  size_t size = 0;
  /// Where among all rows those of the product start.
  size_t firstRow = 0;
  /// Of the dtype of the activations.
  const uint8_t* zeroPoints = nullptr;
  /// Floats from the scales of one group to those of the next.
  size_t scaleStride = 0;
};

/// The product of rows of activations and packed weights, each less its zero point.
struct IntegerGemm {
  Activations a;
  size_t aStride;
  size_t rows;
  const std::byte* b;
  IntegerPanels layout;
  SumTarget target;
  RowGroups groups;
};

size_t integerGemmWorkspaceBytes(const IntegerPanels& layout, size_t rows);

/// Computes the columns of `panels`, in every row.
void integerGemm(const IntegerGemm& problem, Range panels, std::byte* workspace);

}  // namespace lanewise::kernels
