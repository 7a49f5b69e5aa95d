#pragma once

#include <cstddef>

#include "tensor/dtype.h"
#include "tensor/narrow.h"

namespace lanewise::kernels {

/// Converts between any two dtypes but string. Floats round to nearest, once. Float to integer
/// truncates, with NaN giving zero; integers wrap; complex to real drops the imaginary part.
void convert(DType from, const void* source, DType to, void* target, size_t count,
             Narrowing narrowing = {});

}  // namespace lanewise::kernels
