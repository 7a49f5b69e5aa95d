#pragma once

#include "ops/epilogue.h"

namespace lanewise::ops {

struct BlockMatMulAttributes {
  /// 2, 4 or 8.
  size_t bits = 4;
  size_t depth = 0;
  size_t columns = 0;
  /// A multiple of 16.
  size_t blockSize = 0;
  /// The floats may be rounded to int8, with a scale for each block.
  bool mayRound = false;
};

/// Floats times a quantised matrix that stays packed: see `kernels::BlockWeights`.
///
/// Inputs: the floats [..., depth], the bytes of the matrix, its scales, and optionally its zero
/// points, one for each scale.
struct BlockMatMul final : WithAttributes<BlockMatMulAttributes, FusingOperator> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "BlockMatMul"}; }
  size_t ownInputs() const override { return 4; }
  std::shared_ptr<FusingOperator> copy() const override {
    return std::make_shared<BlockMatMul>(*this);
  }
  DType inferType(Inputs inputs) const override;
  Dims inferResult(Inputs inputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
