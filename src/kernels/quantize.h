#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.h"
#include "tensor/dtype.h"

// real = (stored - zeroPoint) * scale
namespace lanewise::kernels {

/// Where a value halfway between two integers goes.
enum class Ties : uint8_t { ToEven, AwayFromZero };

/// The parameters of a run of elements: one pair for all, or one for each.
struct RowScaling {
  const float* scales;
  const float* zeroPoints;
  bool repeats;
};

/// The values that a quantised type holds.
struct StoredRange {
  float low;
  float high;
};

/// A quantised type, and how values are made to fit it.
struct StoredType {
  DType dtype;
  StoredRange range;
  /// For integers.
  Ties ties;
  /// For narrow floats.
  bool saturate;
};

void quantize(const float* source, RowScaling scaling, const StoredType& type, void* target,
              size_t count);

void dequantize(DType from, const void* source, RowScaling scaling, float* target, size_t count);

/// The least and the greatest of zero and the values that are not NaN.
StoredRange rangeWithZero(const float* values, size_t count);

/// What spreads some values, and zero, over the range of uint8.
struct ByteFit {
  float scale;
  /// A whole number from 0 to 255.
  float zeroPoint;

  RowScaling scaling() const { return {&scale, &zeroPoint, true}; }
};

ByteFit fitBytes(const float* values, size_t count);

/// Quantises each run of `length` values to uint8, by a fit of its own.
void quantizeRuns(const float* source, size_t length, uint8_t* target, ByteFit* fits, Range runs);

}  // namespace lanewise::kernels
