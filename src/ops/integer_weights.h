#pragma once

#include <optional>

#include "kernels/integer_depthwise.h"
#include "kernels/integer_gemm.h"
#include "tensor/shape.h"

namespace lanewise::ops {

/// How 8-bit weights are packed: a stack of matrices in panels, or the taps of a depthwise kernel.
class IntegerWeights {
 public:
  /// The weights as a model holds them.
  struct Source {
    const std::byte* data;
    DType dtype;
    /// One for each column of the result.
    const int32_t* zeroPoints;
  };

  /// The right-hand side of a matrix product.
  static IntegerWeights ofMatrices(const Shape& shape);
  /// [filters, kernel..., channels / groups]
  static IntegerWeights ofFilters(const Shape& shape, size_t groups);

  /// The layout suits any weights until this picks the fastest that is exact for these.
  void specialize(const Source& source);

  /// Of the whole result.
  size_t columns() const { return areFilters_ ? matrices * panels.columns : panels.columns; }
  size_t matrixBytes() const { return depthwise ? depthwise->bytes() : panels.bytes(); }
  size_t bytes() const { return checkedMultiply(matrices, matrixBytes()); }
  void pack(const Source& source, std::byte* packed, Range units) const;

  size_t matrices = 1;
  kernels::IntegerPanels panels;
  /// If set, `panels` gives only the sizes.
  std::optional<kernels::DepthwiseLanes> depthwise;

 private:
  kernels::ByteMatrix matrix(const Source& source, size_t index) const;

  bool areFilters_ = false;
};

}  // namespace lanewise::ops
