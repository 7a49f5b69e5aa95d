#pragma once

#include <array>
#include <optional>

#include "graph/operator.h"

namespace lanewise::ops {

struct AttentionAttributes {
  double scale = 1;
  /// A query for which softmax gives NaN, as when every key is masked, gives zeros instead.
  bool zeroMaskedRows = false;
  /// Transposes of the queries, keys, values and result, which are done by strides and cost
  /// nothing. Those of the queries and of the result keep the last axis.
  std::array<std::optional<Axes>, 4> orders;
};

/// softmax(scale * queries keys + mask) values, a block of queries at a time, so the scores never
/// leave the cache.
///
/// Inputs, after any transposes: queries [..., rows, depth], keys [..., depth, length], values
/// [..., length, width], and optionally a mask to add. Leading axes and the mask broadcast.
/// Without values, the result is the softmax itself.
struct Attention final : WithAttributes<AttentionAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Attention"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
