#pragma once

#include <optional>

#include "graph/operator.h"

namespace lanewise::ops {

/// An operator that gives its first input another shape, and copies nothing.
class View : public Operator {
 public:
  void infer(Inputs inputs, Outputs outputs) const final;
  void prepare(Planner& /*plan*/) const final {}

 protected:
  static OperatorTraits viewTraits(std::string_view name) {
    return {.name = name, .parameters = {1, 2}, .movedInputs = 1, .isView = true};
  }
  /// Nothing if not even the rank is known.
  virtual std::optional<Dims> viewedDims(Inputs inputs) const = 0;
};

struct ReshapeAttributes {
  /// A zero in the target takes the input's dimension on that axis.
  bool zeroCopies = false;
};

/// Inputs: the data and the target shape, in which one -1 stands for the rest.
struct Reshape final : WithAttributes<ReshapeAttributes, View> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return viewTraits("Reshape"); }
  std::optional<Dims> viewedDims(Inputs inputs) const override;
};

/// Inputs: the data, and optionally the axes to drop, which are otherwise all of length one.
struct Squeeze final : View {
  OperatorTraits traits() const override { return viewTraits("Squeeze"); }
  std::optional<Dims> viewedDims(Inputs inputs) const override;
};

/// Inputs: the data, and where the result has new axes of length one.
struct Unsqueeze final : View {
  OperatorTraits traits() const override { return viewTraits("Unsqueeze"); }
  std::optional<Dims> viewedDims(Inputs inputs) const override;
};

struct FlattenAttributes {
  /// From minus the rank to the rank, inclusive.
  int64_t axis = 1;
};

/// A matrix whose rows are the axes before `axis`.
struct Flatten final : WithAttributes<FlattenAttributes, View> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return viewTraits("Flatten"); }
  std::optional<Dims> viewedDims(Inputs inputs) const override;
};

}  // namespace lanewise::ops
