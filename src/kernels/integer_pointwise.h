#pragma once

#include "kernels/integer_product.h"

namespace lanewise::kernels {

/// Bytes, and what one step of them is worth in steps of the result.
struct ScaledBytes {
  Activations bytes;
  float scale;
  /// The first byte stands for the whole row.
  bool repeats;
  size_t rowStride;
};

/// Writes whole rows of a target of bytes with `a + b`, or `a * b`. Its scales are not read.
void combineBytes(bool multiplies, ScaledBytes a, ScaledBytes b, const SumTarget& target,
                  size_t rows);

/// `table` has 256 entries.
void lookUpBytes(const uint8_t* table, const uint8_t* source, uint8_t* target, size_t count);

}  // namespace lanewise::kernels
