#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

/// An operator whose inputs are data and integer indices. A negative index counts from the end,
/// and one out of range is an error.
class Indexing : public Operator {
 public:
  DType inferType(Inputs inputs) const final;
};

struct GatherAttributes {
  int64_t axis = 0;
  /// Leading axes that the data and the indices share.
  int64_t batchDims = 0;
};

/// Replaces `axis` with the axes of the indices, as NumPy's `take` does.
struct Gather final : WithAttributes<GatherAttributes, Indexing> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Gather", .movedInputs = 1}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

struct GatherElementsAttributes {
  int64_t axis = 0;
};

/// Takes one element for each index, as NumPy's `take_along_axis` does.
struct GatherElements final : WithAttributes<GatherElementsAttributes, Indexing> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "GatherElements", .movedInputs = 1}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

struct GatherNdAttributes {
  int64_t batchDims = 0;
};

/// The last axis of the indices holds coordinates into the data's axes after the batch.
struct GatherNd final : WithAttributes<GatherNdAttributes, Indexing> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "GatherND", .movedInputs = 1}; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
