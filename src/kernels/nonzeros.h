#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise::kernels {

/// The rows that `listNonzeroColumns` takes together.
inline constexpr size_t kListedRows = 3;
/// How far past the end of a list it may write.
inline constexpr size_t kListSlack = 4;

/// Lists the columns in which any of the rows is not zero, and returns the end of the list.
uint16_t* listNonzeroColumns(const float* rows, size_t stride, size_t columns, uint16_t* list);

}  // namespace lanewise::kernels
