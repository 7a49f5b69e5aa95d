#pragma once

#include "graph/operator.h"
#include "kernels/sample.h"

namespace lanewise::ops {

/// Inputs: images [batch, spatial..., channels] and points [batch, ..., spatial axes], in pixels.
/// Gives [batch, ..., channels].
struct Sample final : WithAttributes<kernels::Sampler> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Sample"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// Inputs: images [batch, height, width, channels], boxes [count, 4], and the image of each box.
/// Gives [count, height, width, channels], with a pixel for each bin.
struct PoolRegions final : WithAttributes<kernels::Regions> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "PoolRegions"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
