#pragma once

#include <optional>

#include "graph/operator.h"
#include "kernels/reduce.h"

namespace lanewise::ops {

using kernels::Reduction;

struct ReduceAttributes {
  Reduction reduction = Reduction::Sum;
  /// Divide the sum by the count. Integers truncate.
  bool mean = false;
  bool keepDims = true;
  /// An empty list of axes means all of them, and not none.
  bool emptyMeansAll = false;
  /// The dtype to compute in and give, if not the input's.
  std::optional<DType> promoted;
};

/// Inputs: the data, and optionally the axes, which are otherwise all of them.
struct Reduce final : WithAttributes<ReduceAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Reduce", .parameters = {1, 2}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

  /// Nothing until they have data.
  std::optional<Axes> reducedAxes(Inputs inputs) const;
};

struct ArgExtremeAttributes {
  kernels::ArgSearch search;
  int64_t axis = 0;
  bool keepDims = true;
};

/// The int64 index of the largest or smallest element along an axis.
struct ArgExtreme final : WithAttributes<ArgExtremeAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = search.largest ? "ArgMax" : "ArgMin"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// Inputs: the data and the axis.
struct CumSum final : WithAttributes<kernels::Scan> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "CumSum", .parameters = {1, 2}}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
