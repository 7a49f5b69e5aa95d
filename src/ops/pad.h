#pragma once

#include "graph/operator.h"
#include "kernels/pad.h"

namespace lanewise::ops {

using kernels::PadMode;

struct PadAttributes {
  PadMode mode = PadMode::Constant;
};

/// Inputs: the data; optionally the fill value, which is otherwise zero; the widths before each
/// axis and then after each, where a negative one crops; and optionally the axes.
struct Pad final : WithAttributes<PadAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override {
    return {.name = "Pad", .parameters = {2, 4}, .movedInputs = 2};
  }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  struct Widths {
    int64_t before = 0;
    int64_t after = 0;

    bool operator==(const Widths&) const = default;
  };
  /// For every axis. Nothing until the parameters have data.
  static std::optional<PerAxis<Widths>> widths(Inputs inputs);
};

}  // namespace lanewise::ops
