#pragma once

#include <optional>

#include "graph/operator.h"
#include "kernels/function.h"

namespace lanewise::ops {

struct ScatterAttributes {
  /// The axis that indices run along, as in GatherElements. Without it, the last axis of the
  /// indices holds coordinates, as in GatherND.
  std::optional<int64_t> axis;
  /// Combines an element with each of its updates. Without it, the last update wins.
  std::optional<Function> reduction;
};

/// The reverse of a gather: a copy of the data with the indexed places updated.
/// Inputs: the data, the indices and the updates.
struct Scatter final : WithAttributes<ScatterAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override {
    return {.name = axis ? "ScatterElements" : "ScatterND"};
  }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
