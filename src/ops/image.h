#pragma once

#include "graph/operator.h"
#include "kernels/image.h"

namespace lanewise::ops {

/// Turns uint8 pixels [height, width, 4] into a float32 batch of one image with three channels.
struct FromPixels final : WithAttributes<kernels::PixelLayout> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "FromPixels"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
