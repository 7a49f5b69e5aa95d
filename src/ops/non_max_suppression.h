#pragma once

#include "graph/operator.h"

namespace lanewise::ops {

struct NonMaxSuppressionAttributes {
  /// A box is [x, y, width, height] about its centre, and not two opposite corners.
  bool centred = false;
  /// An overlap that equals the threshold suppresses too.
  bool suppressesAtThreshold = false;
};

/// Keeps the best boxes of each batch and class, except those that overlap a better one too much.
///
/// Inputs: boxes [batch, n, 4] and scores [batch, classes, n]; then, each optional, the most boxes
/// to keep for a class (otherwise none), the intersection over union above which a box is dropped
/// (otherwise 0), and the score that a box must exceed.
///
/// Outputs, both int64: rows of [batch, class, box], padded with zeros to batch * classes *
/// min(most, n) rows; and the count of rows before the padding, of shape [1].
struct NonMaxSuppression final : WithAttributes<NonMaxSuppressionAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override {
    return {.name = "NonMaxSuppression", .parameters = {2, 5}};
  }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
