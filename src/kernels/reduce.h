#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"

// Reductions and scans along the middle axis of [outer, length, inner], on a real hub type. A unit
// of work is one (outer, inner) pair.
namespace lanewise::kernels {

enum class Reduction : uint8_t { Sum, Product, Max, Min };

/// Max and Min pass NaN on. An empty axis gives the identity: 0, 1, or the end of the hub's range.
void reduce(Reduction reduction, DType hub, AxisSplit shape, const void* input, void* output,
            Range units);

struct ArgSearch {
  bool largest = true;
  /// Which of several equal elements to report.
  bool last = false;
};

/// A NaN beats every number. The axis may not be empty.
void argExtreme(ArgSearch search, DType hub, AxisSplit shape, const void* input, int64_t* output,
                Range units);

struct Scan {
  /// Leave each element out of its own sum.
  bool exclusive = false;
  bool reverse = false;
  /// Multiply, and do not add.
  bool product = false;
};

/// Running sums or products.
void cumulate(Scan scan, DType hub, AxisSplit shape, const void* input, void* output, Range units);

}  // namespace lanewise::kernels
