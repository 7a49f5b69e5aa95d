#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

/// The coordinates of the true elements of a bool tensor, as int64 [rank, count].
struct NonZero final : Operator {
  OperatorTraits traits() const override { return {.name = "NonZero", .parameters = {0, 1}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
