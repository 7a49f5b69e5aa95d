#pragma once

#include <optional>

#include "ops/conv.h"
#include "ops/dynamic_rounding.h"
#include "ops/integer_weights.h"

namespace lanewise::ops {

constexpr bool isByte(DType dtype) { return dtype == DType::Int8 || dtype == DType::Uint8; }

/// A matrix product or a convolution of 8-bit integers less their zero points, summed exactly.
///
/// Without scales, the result is the int32 sums. With them it is either sum * scale in float32,
/// which takes an epilogue, or (sum + bias) * scale, rounded to bytes.
class IntegerProduct final : public FusingOperator {
 public:
  /// All but the first two are optional. `ZeroPoint` is one value, for the activations.
  /// `WeightZeroPoints` and `Scales` hold one value, or one for each column of the result. `Bias`
  /// holds an int32 for each column.
  enum Input : uint8_t { Activations, Weights, ZeroPoint, WeightZeroPoints, Scales, Bias, Count };

  struct Packed {
    Dims sourceDims;
    IntegerWeights layout;
  };

  /// `real` is the MatMul or the Conv that this computes, with no epilogue.
  explicit IntegerProduct(OperatorPtr real) : real(std::move(real)) {}

  OperatorTraits traits() const override;
  size_t ownInputs() const override { return Count; }
  std::shared_ptr<FusingOperator> copy() const override {
    return std::make_shared<IntegerProduct>(*this);
  }
  DType inferType(Inputs inputs) const override;
  Dims inferResult(Inputs inputs) const override;
  void prepare(Planner& plan) const override;

  /// Null for a matrix product.
  const Conv* conv() const { return dynamic_cast<const Conv*>(real.get()); }
  IntegerWeights layoutFor(const Shape& weights) const;

  OperatorPtr real;
  /// The dtype, zero point and bounds of a result in bytes.
  std::optional<kernels::SumTarget> rounded;
  /// For a result in floats: the activations are floats too, and are quantised first. A run is one
  /// image of a convolution, or else one row of a product that has one matrix and no patches.
  std::optional<DynamicRoundingAttributes> dynamic;
  /// Set where the weights are already packed, together with their zero points.
  std::optional<Packed> packed;
  /// For a product with one matrix, into floats: the zero point and the scales have a further first
  /// axis, with an entry for each of as many equal runs of rows. A batch of requests needs this.
  bool isGrouped = false;
};

/// The zero point of each of `columns`, from a tensor of one or of that many, which may be absent.
void spreadZeroPoints(const TensorInfo* given, int32_t* zeroPoints, size_t columns);

}  // namespace lanewise::ops
