#pragma once

#include "kernels/gemm.h"

namespace lanewise::kernels {

/// After a ReLU about half of `a` is zeros, and neighbouring pixels have them in much the same
/// places. So a tile can visit only the steps at which one of its rows has something to add.
///
/// Returns how many rows it has done: all the whole tiles, or none if that would not pay.
size_t multiplySkippingZeros(const Gemm& problem, Range panels);

}  // namespace lanewise::kernels
