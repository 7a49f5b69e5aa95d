#pragma once

#include <cstddef>
#include <span>

#include "base/size.h"

// A whole tensor is `outer` rows, and each row is one run of bytes from each part in turn. A unit
// of work is one (outer index, part) pair, numbered `outer * parts + part`, and any range of units
// can be copied on its own. Part `p` has bytes `offsets[p]` to `offsets[p + 1]` of a row.
namespace lanewise::kernels {

void split(const std::byte* whole, std::span<std::byte* const> parts,
           std::span<const size_t> offsets, Range units);

void concat(std::span<std::byte* const> parts, std::byte* whole, std::span<const size_t> offsets,
            Range units);

}  // namespace lanewise::kernels
