#pragma once

#include "ops/weights.h"

namespace lanewise::ops {

/// NumPy's matmul: leading axes broadcast, and a vector on either side loses its axis.
struct MatMul final : WeightedOperator {
  OperatorTraits traits() const override { return {.name = "MatMul"}; }
  size_t ownInputs() const override { return 2; }
  std::shared_ptr<FusingOperator> copy() const override { return std::make_shared<MatMul>(*this); }
  DType inferType(Inputs inputs) const override;
  Dims inferResult(Inputs inputs) const override;
  WeightLayout chooseLayout(Inputs inputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
