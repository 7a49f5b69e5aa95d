#pragma once

#include <limits>

#include "graph/operator.h"

namespace lanewise::ops {

struct SplitAttributes {
  int64_t axis = 0;
  /// Without sizes, parts that do not come out even are rounded up and the last ones fall short.
  bool mayBeUneven = false;
};

/// Inputs: the data, and optionally the size of each output, in which one -1 stands for the rest.
struct Split final : WithAttributes<SplitAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override {
    return {.name = "Split", .parameters = {1, 2}, .movedInputs = 1};
  }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

struct ConcatAttributes {
  int64_t axis = 0;
};

struct Concat final : WithAttributes<ConcatAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override {
    return {.name = "Concat", .movedInputs = std::numeric_limits<size_t>::max()};
  }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
