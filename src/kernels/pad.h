#pragma once

#include <cstddef>
#include <cstdint>

#include "base/size.h"
#include "tensor/shape.h"

namespace lanewise::kernels {

/// What stands before `a b c`.
enum class PadMode : uint8_t {
  Constant,   // 0 0 | a b c
  Edge,       // a a | a b c
  Reflect,    // c b | a b c
  Symmetric,  // b a | a b c
  Wrap,       // b c | a b c
};

struct PadAxis {
  /// The input indices that are left after negative padding.
  Range kept;
  size_t before;
  size_t outputLength;
  /// The input's step along this axis, in bytes.
  size_t stride;
};

/// A unit of work is one run of the output along the last of `axes`.
struct Padding {
  PerAxis<PadAxis> axes;
  PadMode mode;
  size_t elementSize;
};

/// `fill` is one element. In the other modes, no axis may be empty.
void pad(const Padding& padding, const std::byte* input, const std::byte* fill, std::byte* output,
         Range units);

}  // namespace lanewise::kernels
