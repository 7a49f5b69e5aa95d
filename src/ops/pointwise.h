#pragma once

#include <optional>
#include <vector>

#include "graph/operator.h"
#include "ops/broadcast.h"
#include "tensor/narrow.h"

namespace lanewise::ops {

using kernels::ChainStep;
using Chain = std::vector<ChainStep>;

struct PointwiseAttributes {
  /// Applied to the first input in turn. Each binary step takes the next input as its operand.
  Chain steps;
  /// The dtype to compute in, which holds the values of all the inputs. Without it, they must have
  /// one dtype.
  std::optional<DType> promoted;
};

/// A chain of elementwise functions with broadcasting, in one pass over memory.
struct Pointwise final : WithAttributes<PointwiseAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Pointwise"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

inline OperatorPtr pointwise(Function function, double alpha = 0, double beta = 0) {
  return make<Pointwise>({.steps = {{function, alpha, beta}}});
}

/// A stage that runs `steps` on `operands`, all read as one hub type, into the plan's output.
/// `steps` must outlive the plan.
Stage chainStage(Planner& plan, const Chain& steps, std::span<const Broadcast::Operand> operands,
                 Slot output, DType outputType);

struct CastAttributes {
  DType to;
  Narrowing narrowing;
};

struct Cast final : WithAttributes<CastAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Cast"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

/// Inputs: a bool condition, the values where it holds, and the values where it does not.
struct Where final : Operator {
  OperatorTraits traits() const override { return {.name = "Where"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;
};

}  // namespace lanewise::ops
