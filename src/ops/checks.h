#pragma once

#include "base/error.h"
#include "graph/operator.h"

// Checks that several operators share. Each dtype check returns the dtype that passed.
namespace lanewise::ops {

/// Of the inputs in `range` that are present.
inline DType commonType(Inputs inputs, Range range) {
  const DType dtype = inputs[range.begin].dtype;
  for (size_t index = range.begin; index < range.end; ++index) {
    if (const TensorInfo* input = inputs.optional(index); input && input->dtype != dtype) {
      fail(ErrorCode::TypeMismatch, "expected one dtype, got ", dtype, " and ", input->dtype);
    }
  }
  return dtype;
}

inline DType commonType(Inputs inputs) { return commonType(inputs, {0, inputs.size()}); }

inline DType requireReal(DType dtype) {
  if (!isReal(dtype)) fail(ErrorCode::TypeMismatch, "expected real numbers, got ", dtype);
  return dtype;
}

inline DType requireFloat(DType dtype) {
  if (!isFloat(dtype)) fail(ErrorCode::TypeMismatch, "expected floats, got ", dtype);
  return dtype;
}

inline DType requireInteger(DType dtype) {
  if (!isInteger(dtype)) fail(ErrorCode::TypeMismatch, "expected integers, got ", dtype);
  return dtype;
}

/// Indices are read as int64, which has no room for every uint64.
inline DType requireIndices(DType dtype) {
  if (requireInteger(dtype) == DType::Uint64) {
    fail(ErrorCode::TypeMismatch, "indices cannot be uint64; cast them to int64");
  }
  return dtype;
}

/// For an operator that has only a float32 kernel, which the 16-bit floats are converted for.
inline DType requireFloat32Kernel(DType dtype) {
  if (hubOf(dtype) != DType::Float32) {
    fail(ErrorCode::Unsupported, dtype, " is not supported; use float32, float16 or bfloat16");
  }
  return dtype;
}

inline void requireOneElement(const TensorInfo& input) {
  if (product(input.dims).conflictsWith(1)) {
    fail(ErrorCode::ShapeMismatch, "expected a single value, got ", input);
  }
}

/// Whether both have one rank, and no axis is known to differ.
inline bool dimsAgree(const Dims& a, const Dims& b) {
  return std::ranges::equal(a, b, [](Dim x, Dim y) { return !x.conflictsWith(y); });
}

/// An absent input passes.
inline void requireDims(const TensorInfo* input, std::string_view what, const Dims& dims) {
  if (input && !dimsAgree(input->dims, dims)) {
    fail(ErrorCode::ShapeMismatch, "expected ", what, " of ", dims, ", got ", input->dims);
  }
}

/// Counts a negative index from the end.
inline size_t checkedIndex(int64_t index, size_t length) {
  const int64_t resolved = index < 0 ? index + length : index;
  if (resolved < 0 || std::cmp_greater_equal(resolved, length)) {
    fail(ErrorCode::OutOfRange, "index ", index, " is out of range for a length of ", length);
  }
  return static_cast<size_t>(resolved);
}

/// The axes that an optional input names, or all of them if it is absent. Nothing until it has
/// data.
inline std::optional<Axes> namedAxes(const TensorInfo* axes, size_t rank) {
  if (!axes) return allAxes(rank);
  const auto listed = axes->integers();
  return listed ? std::optional(resolveAxes(*listed, rank)) : std::nullopt;
}

/// What is known of `dims` without some axes, when only the count of those is.
inline std::optional<Dims> unknownWithout(const Dims& dims, const TensorInfo& axes) {
  if (!axes.isConcrete() || axes.size() > dims.size()) return std::nullopt;
  return Dims(dims.size() - axes.size(), Dim());
}

}  // namespace lanewise::ops
