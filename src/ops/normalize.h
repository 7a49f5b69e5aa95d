#pragma once

#include "ops/epilogue.h"

namespace lanewise::ops {

struct SoftmaxAttributes {
  int64_t axis = -1;
  bool logarithm = false;
};

struct Softmax final : WithAttributes<SoftmaxAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Softmax"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

struct LayerNormAttributes {
  int64_t firstAxis = -1;
  double epsilon = 0;
};

/// Gives the axes from `firstAxis` on a mean of zero and a variance of one. The learnt scale and
/// bias are ordinary steps of the epilogue.
struct LayerNorm final : WithAttributes<LayerNormAttributes, FusingOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "LayerNorm"}; }
  size_t ownInputs() const override { return 1; }
  std::shared_ptr<FusingOperator> copy() const override {
    return std::make_shared<LayerNorm>(*this);
  }
  DType inferType(Inputs inputs) const override;
  Dims inferResult(Inputs inputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
