#pragma once

#include "ops/weights.h"
#include "ops/window.h"

namespace lanewise::ops {

struct ConvTransposeAttributes {
  /// Of the convolution that this is the transpose of.
  WindowAttributes window;
  int64_t groups = 1;
  /// Added to the end of each spatial axis of the output.
  std::vector<int64_t> outputPadding;
};

/// Inputs: an image [batch, spatial..., channels], weights [channels, kernel..., filters/groups],
/// and optionally the spatial lengths of the output.
struct ConvTranspose final : WithAttributes<ConvTransposeAttributes, WeightedOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "ConvTranspose", .parameters = {2, 3}}; }
  size_t ownInputs() const override { return 3; }
  std::shared_ptr<FusingOperator> copy() const override {
    return std::make_shared<ConvTranspose>(*this);
  }
  DType inferType(Inputs inputs) const override;
  Dims inferResult(Inputs inputs) const override;
  WeightLayout chooseLayout(Inputs inputs) const override;
  void prepare(Planner& plan) const override;

 private:
  Dim naturalLength(const SlidingAxis& sliding, size_t axis, Dim input) const;
};

}  // namespace lanewise::ops
