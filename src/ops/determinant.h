#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

/// Of each square matrix in the last two axes.
struct Determinant final : Operator {
  OperatorTraits traits() const override { return {.name = "Det"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
