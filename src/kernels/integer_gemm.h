#pragma once

#include <optional>

#include "base/size.h"
#include "kernels/integer_product.h"
#include "kernels/quantize.h"

namespace lanewise::kernels {

/// A packed matrix of weights: two lists of int32 by column, and then panels. A row of a panel
/// holds, for each column, the few weights that one lane of the dot product takes.
struct IntegerPanels {
  Dot dot = Dot::Shorts;
  size_t depth = 0;
  size_t columns = 0;
  /// The zero point of every column, as `ByteMatrix` reads it, if they are known to share one.
  std::optional<int32_t> zeroPoint;

  size_t paddedColumns() const { return roundUp(columns, kIntegerPanelWidth); }
  size_t columnBytes() const { return roundUp(depth, productsPerLane(dot)); }
  size_t bytes() const {
    return checkedMultiply(paddedColumns(), columnBytes() + 2 * sizeof(int32_t));
  }
};

/// The fastest that is exact for `count` adjacent weights.
Dot fastestGemmDot(const ByteMatrix& weights, size_t count);

void packIntegerPanels(const IntegerPanels& layout, const ByteMatrix& weights, std::byte* packed);

/// The product of rows of activations and packed weights, each less its zero point.
struct IntegerGemm {
  Activations a;
  size_t aStride;
  size_t rows;
  const std::byte* b;
  IntegerPanels layout;
  SumTarget target;
};

size_t integerGemmWorkspaceBytes(const IntegerPanels& layout, size_t rows);

/// Computes `columns`, which start a panel, in every row.
void integerGemm(const IntegerGemm& problem, Range columns, std::byte* workspace);

/// The same in two steps, for rows that differ in zero point and scales. The first takes all the
/// rows, and leaves int32 sums in a float32 target. The second takes rows that are alike, or else
/// `fits`, which give each row its zero point and the target's factor.
void startIntegerGemm(IntegerGemm problem, Range columns, std::byte* workspace);
void finishIntegerGemm(const IntegerGemm& problem, Range columns, const ByteFit* fits = nullptr);

}  // namespace lanewise::kernels
