#pragma once

#include <cstddef>

#include "kernels/panels.h"
#include "tensor/dtype.h"

// One row times a matrix that is read where it lies, for when packing it would cost more than the
// product does.
namespace lanewise::kernels {

/// With more rows than this, packing pays.
inline constexpr size_t kMostUnpackedRows = 2;

/// For a dense matrix of any real hub type.
void multiplyRow(DType hub, const void* row, const void* matrix, size_t depth, size_t columns,
                 void* result);

/// One of the matrix's strides is 1.
void multiplyRow(const float* row, MatrixView matrix, size_t depth, size_t columns, float* result);

}  // namespace lanewise::kernels
