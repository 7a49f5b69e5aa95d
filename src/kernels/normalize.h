#pragma once

#include <cstddef>

#include "base/size.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"

// Normalisations, on float32 or float64.
namespace lanewise::kernels {

/// Along the middle axis of [outer, length, inner]. A unit of work is one (outer, inner) pair.
void softmax(bool logarithm, DType hub, AxisSplit shape, const void* input, void* output,
             Range units);

/// Gives each row a mean of zero and a variance of one.
void standardize(double epsilon, DType hub, size_t length, const void* input, void* output,
                 Range rows);

}  // namespace lanewise::kernels
