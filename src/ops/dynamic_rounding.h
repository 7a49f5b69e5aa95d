#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

struct DynamicRoundingAttributes {
  int64_t firstAxis = -1;
};

/// Rounds floats to what uint8 can hold of them. Each *run*, which is the elements along the axes
/// from `firstAxis` on, is spread over a range of its own.
struct DynamicRounding final : WithAttributes<DynamicRoundingAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "DynamicRounding"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// The first half of that: the first input as uint8, with a `kernels::ByteFit` for each run.
struct QuantizedRuns {
  QuantizedRuns(Planner& plan, DynamicRoundingAttributes rounding);

  size_t count;
  size_t length;
  Slot bytes;
  Slot fits;
};

}  // namespace lanewise::ops
