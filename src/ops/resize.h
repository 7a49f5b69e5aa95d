#pragma once

#include <optional>
#include <vector>

#include "graph/operator.h"
#include "ops/resize_taps.h"

namespace lanewise::ops {

/// Whether sizes are taken as they are, or as bounds on a result that keeps its aspect ratio.
enum class AspectPolicy : uint8_t { Stretch, NotLarger, NotSmaller };

struct ResizeAttributes {
  Sampling sampling;
  /// What the other inputs list values for. Without it, every axis.
  std::optional<std::vector<int64_t>> axes;
  AspectPolicy aspect = AspectPolicy::Stretch;
  /// What a crop holds outside the input.
  double extrapolation = 0;
};

/// Inputs: the data, then optionally the crop's starts and ends, the scales, and the sizes. Of the
/// last two, exactly one is present and not empty.
struct Resize final : WithAttributes<ResizeAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Resize", .parameters = {1, 4}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  Axes resizedAxes(size_t rank) const { return axes ? resolveAxes(*axes, rank) : allAxes(rank); }

 private:
  struct Target {
    Dim length;
    /// Before rounding. Set where the input's length is a number too.
    double exact = 0;
  };
  /// One for each resized axis.
  PerAxis<Target> targets(Inputs inputs) const;
  std::vector<double> crop(Inputs inputs) const;
};

}  // namespace lanewise::ops
