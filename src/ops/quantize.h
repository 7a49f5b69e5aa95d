#pragma once

#include "graph/operator.h"
#include "kernels/quantize.h"

namespace lanewise::ops {

using kernels::Ties;

struct ScalingAttributes {
  /// The dtype of the result.
  DType to = DType::Float32;
  /// Ignored where the scale is a single value.
  int64_t axis = 0;
  /// If not zero, the scale has the shape of the data but along `axis`, where each of its values
  /// serves this many elements.
  int64_t blockSize = 0;
  /// For Quantize.
  Ties ties = Ties::ToEven;
  /// For Quantize to an 8-bit float: see `Narrowing`.
  bool saturate = true;

  bool operator==(const ScalingAttributes&) const = default;
};

/// real = (stored - zeroPoint) * scale, in either direction. Inputs: the data, a scale, and an
/// optional zero point with as many values. The scale is a single value, a list with one for each
/// index along `axis`, or one for each block.
struct Scaling : WithAttributes<ScalingAttributes> {
  using WithAttributes::WithAttributes;
  DType inferType(Inputs inputs) const final;
  void infer(Inputs inputs, Outputs outputs) const final;
};

/// Rounds, and saturates to the range of `to`.
struct Quantize final : Scaling {
  using Scaling::Scaling;
  OperatorTraits traits() const override { return {.name = "Quantize"}; }
  void prepare(Planner& plan) const override;
};

struct Dequantize final : Scaling {
  using Scaling::Scaling;
  OperatorTraits traits() const override { return {.name = "Dequantize"}; }
  void prepare(Planner& plan) const override;
};

/// The scale and the zero point, as two float32 scalars, that spread a tensor's values and zero
/// over the range of uint8.
struct FitQuantization final : Operator {
  OperatorTraits traits() const override { return {.name = "FitQuantization"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
