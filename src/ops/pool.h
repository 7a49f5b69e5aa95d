#pragma once

#include "graph/operator.h"
#include "kernels/pool.h"
#include "ops/window.h"

namespace lanewise::ops {

using kernels::Pooling;

struct PoolAttributes {
  Pooling pooling;
  std::vector<int64_t> kernel;
  WindowAttributes window;
};

/// Input: an image [batch, spatial..., channels].
struct Pool final : WithAttributes<PoolAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Pool"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
