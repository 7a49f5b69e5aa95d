#pragma once

#include "graph/dynamic.h"

// The operators on sequences and optionals. Sequences share the elements of their tensors, and a
// negative position counts from the end.
namespace lanewise::ops {

/// The type and shape of a value, without its elements.
inline TensorInfo outlineOf(const TensorInfo& info) { return eitherOf(info, info); }

struct EmptyAttributes {
  DType dtype = DType::Float32;
  bool isSequence = true;
  /// An optional without a value, and not a sequence without tensors.
  bool isAbsent = false;
};

/// No inputs.
OperatorPtr makeEmpty(EmptyAttributes attributes);

/// Inputs: a sequence, a tensor, and optionally a position, which is otherwise the end.
OperatorPtr sequenceInsert();
/// Inputs: a sequence, and optionally a position, which is otherwise the last.
OperatorPtr sequenceErase();
/// Inputs: a sequence and a position.
OperatorPtr sequenceAt();
/// An int64 scalar.
OperatorPtr sequenceLength();

struct SplitToSequenceAttributes {
  int64_t axis = 0;
  /// Whether parts keep the axis, when no sizes are given.
  bool keepDims = true;
};

/// Inputs: a tensor, and optionally a list of sizes or one size for all, which is otherwise 1.
OperatorPtr splitToSequence(SplitToSequenceAttributes attributes);

struct JoinSequenceAttributes {
  int64_t axis = 0;
  /// Stacks the tensors along a new axis.
  bool newAxis = false;
  /// With this, an empty sequence is no error: it stacks to none of this shape.
  std::optional<Shape> itemShape;
};

OperatorPtr joinSequence(JoinSequenceAttributes attributes);

/// Whether an optional has a value, as a bool scalar.
OperatorPtr hasValue();
/// The value of an optional, which must have one.
OperatorPtr unwrap();

}  // namespace lanewise::ops
