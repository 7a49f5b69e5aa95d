#pragma once

#include <optional>

#include "graph/operator.h"

namespace lanewise::ops {

/// Float32 numbers, uniform between 0 and 1 with both left out, in the shape that the input lists.
/// Each run continues the stream, and a seed makes that stream the same in every load.
class Random final : public Operator {
 public:
  using Attributes = std::optional<uint64_t>;

  explicit Random(std::optional<uint64_t> seed);

  OperatorTraits traits() const override {
    return {.name = "Random", .parameters = {0, 1}, .isRandom = true};
  }
  DType inferType(Inputs /*inputs*/) const override { return DType::Float32; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

 private:
  /// The one thing that a run changes in any operator.
  mutable uint64_t position_;
};

}  // namespace lanewise::ops
