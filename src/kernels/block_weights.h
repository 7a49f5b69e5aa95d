#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.h"
#include "kernels/panels.h"

namespace lanewise::kernels {

/// A matrix of unsigned integers of 2, 4 or 8 bits, stored column by column from the low bits up.
/// Each block of a column has a scale and a zero point. The kernels read it as it is.
struct BlockWeights {
  const uint8_t* data;
  size_t bits;
  size_t depth;
  size_t columns;
  /// A multiple of the weights in 32 bits. Columns are padded to whole blocks.
  size_t blockSize;
  /// Columns x blocks.
  const float* scales;
  /// The same, or null for the middle of the range.
  const float* zeroPoints;

  size_t blocks() const { return divideUp(depth, blockSize); }
  /// The depth in whole words, which is what decoding covers.
  size_t paddedDepth() const { return roundUp(depth, 32 / bits); }
};

/// Writes `columns` as one float panel of `paddedDepth()` rows.
void decodePanel(const BlockWeights& weights, Range columns, float* panel);

/// Calls `visitor.operator()<Bits>()`.
void visitBits(size_t bits, const auto& visitor) {
  if (bits == 2) return visitor.template operator()<2>();
  if (bits == 4) return visitor.template operator()<4>();
  visitor.template operator()<8>();
}

}  // namespace lanewise::kernels
