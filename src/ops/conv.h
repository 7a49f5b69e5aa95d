#pragma once

#include "ops/weights.h"
#include "ops/window.h"

namespace lanewise::ops {

struct ConvAttributes {
  WindowAttributes window;
  int64_t groups = 1;
};

/// Inputs: an image [batch, spatial..., channels] and weights [filters, kernel...,
/// channels/groups].
struct Conv final : WithAttributes<ConvAttributes, WeightedOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Conv"}; }
  size_t ownInputs() const override { return 2; }
  std::shared_ptr<FusingOperator> copy() const override { return std::make_shared<Conv>(*this); }
  DType inferType(Inputs inputs) const override;
  Dims inferResult(Inputs inputs) const override;
  WeightLayout chooseLayout(Inputs inputs) const override;
  void prepare(Planner& plan) const override;
};

/// Checks that `groups` divides `count`, the first dimension of the weights.
void checkGroups(int64_t groups, Dim count);

}  // namespace lanewise::ops
