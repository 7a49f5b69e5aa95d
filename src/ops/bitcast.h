#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

struct BitcastAttributes {
  DType to;
};

/// The same bytes as another dtype. A narrower one adds a last axis for the parts of each element,
/// and a wider one takes that axis away.
struct Bitcast final : WithAttributes<BitcastAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Bitcast"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
