#pragma once

#include <span>

#include "graph/plan.h"

// Keeps per-axis quantisation with the elements that it describes, as operators move them. Each
// function adjusts an output that starts with its first input's annotations.
namespace lanewise::ops {

/// Where the scales follow an axis, they now follow `newAxis(axis)`.
void moveQuantizedAxis(TensorInfo& output, const std::function<size_t(size_t)>& newAxis);

/// Where the scales follow `axis`, keeps those of `count` indices, from `first` by `step`.
void sliceQuantizedAxis(TensorInfo& output, size_t axis, int64_t first, int64_t step, Dim count);

/// Where the scales follow `axis`, keeps those of `indices`, which are in range.
void gatherQuantizedAxis(TensorInfo& output, size_t axis, std::span<const size_t> indices);

/// Checks that the inputs can share annotations once joined along `axis`, and joins their scales.
void concatQuantizedAxis(TensorInfo& output, size_t axis, Inputs inputs);

}  // namespace lanewise::ops
