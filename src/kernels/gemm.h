#pragma once

#include <cstddef>

#include "base/size.h"
#include "kernels/finish.h"
#include "kernels/panels.h"

namespace lanewise::kernels {

/// Every tile height divides this, so blocks of a multiple of it waste no work.
inline constexpr size_t kGemmRowStep = 12;

/// c = clamp(a * b + bias + addend). Only `b` is packed: reading `a` in place costs nothing in
/// wasm, where each of its elements is broadcast by a load of its own anyway.
struct Gemm {
  const float* a;
  size_t aStride;
  size_t rows;
  const float* b;
  Panels layout;
  float* c;
  size_t cStride;
  Finish finish;
  /// `b` is known to hold no NaN or infinity, so zeros in `a` may be passed over.
  bool isFinite = false;
  /// Where in a row of `a` each step of the depth reads, if not in order.
  const size_t* aOffsets = nullptr;
};

/// Computes the columns of `panels`, in every row.
void gemm(const Gemm& problem, Range panels);

}  // namespace lanewise::kernels
