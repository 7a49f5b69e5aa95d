#pragma once

#include <limits>

#include "graph/operator.h"

// The operators that make a tensor from a description of it.
namespace lanewise::ops {

struct ShapeOfAttributes {
  /// The axes to report, with bounds that work as in Python.
  int64_t start = 0;
  int64_t end = std::numeric_limits<int64_t>::max();
};

/// The dimensions of the input, as int64.
struct ShapeOf final : WithAttributes<ShapeOfAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Shape", .readsOnlyShapes = true}; }
  DType inferType(Inputs /*inputs*/) const override { return DType::Int64; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  /// The entries from `start` to `end`.
  Dims reported(const Dims& dims) const;
};

/// Inputs: one element to fill with, and the shape. Until that has data, only the rank is known.
struct ConstantOfShape final : Operator {
  OperatorTraits traits() const override {
    return {.name = "ConstantOfShape", .parameters = {1, 2}, .movedInputs = 1};
  }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// Inputs: the start, the limit, which is left out, and the step.
struct Arange final : Operator {
  OperatorTraits traits() const override { return {.name = "Range", .parameters = {0, 3}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
