#pragma once

#include "kernels/block_weights.h"

namespace lanewise::kernels {

/// Whether `BlockProduct` can round its rows for such weights.
bool canRoundRows(size_t bits);

/// Rows of floats times weights that are taken straight from their bits, a vector of one column at
/// a time. The rows are first arranged to match.
struct BlockProduct {
  /// For one call of `multiply`.
  static constexpr size_t kMostRows = 64;

  size_t arrangedBytes() const;
  /// Gives false if the values are not all finite. Their product would then be NaN, even where
  /// infinity is right.
  bool arrange(size_t row, const float* values) const;
  /// Sets part of a result that is as wide as the weights.
  void multiply(Range rows, Range columns, float* result) const;

  BlockWeights weights;
  size_t rowCount;
  /// Round the floats to int8, with a scale for each 32 of a block.
  bool rounds;
  std::byte* arranged;
};

}  // namespace lanewise::kernels
