#pragma once

#include <array>

#include "graph/operator.h"
#include "kernels/integer_pointwise.h"

namespace lanewise::ops {

struct IntegerBinaryAttributes {
  bool multiplies = false;
  std::array<int32_t, 2> zeroPoints{};
  /// What one step of each operand is worth. The sum or product is in steps of the result.
  std::array<float, 2> scales{};
  /// The dtype, zero point and bounds of the result.
  kernels::SumTarget rounded;
};

/// The sum or the product of two 8-bit tensors, which broadcast.
struct IntegerBinary final : WithAttributes<IntegerBinaryAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override {
    return {.name = multiplies ? "IntegerMultiply" : "IntegerAdd"};
  }
  DType inferType(Inputs /*inputs*/) const override { return rounded.dtype; }
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// Inputs: bytes, and a table of 256 bytes that their bits index.
struct LookUp final : Operator {
  OperatorTraits traits() const override { return {.name = "LookUp"}; }
  DType inferType(Inputs inputs) const override { return inputs[1].dtype; }
  void infer(Inputs inputs, Outputs outputs) const override { outputs[0].setDims(inputs[0].dims); }
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
