#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

struct TopKAttributes {
  int64_t axis = -1;
  bool largest = true;
};

/// Inputs: the data, and optionally k, which is otherwise the whole axis. Gives the int64 indices
/// of the k largest or smallest elements, in order; GatherElements turns them into the values. Of
/// equal elements the earlier comes first, and a NaN is larger than every number.
struct TopK final : WithAttributes<TopKAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "TopK", .parameters = {1, 2}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
