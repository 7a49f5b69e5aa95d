#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensor/dtype.h"

namespace lanewise::kernels {

/// An element's place in its line, with a key that orders every dtype alike.
struct Ranked {
  uint64_t key;
  size_t index;
};

/// Fills `ranks` from as many elements of a real hub type, `step` apart, and puts the first `count`
/// in order. Equal elements keep their order, and a NaN is larger than every number.
void rank(DType hub, const void* line, size_t step, bool descending, size_t count,
          std::span<Ranked> ranks);

}  // namespace lanewise::kernels
