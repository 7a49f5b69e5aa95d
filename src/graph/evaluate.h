#pragma once

#include "graph/operator.h"

// The one way that operators are driven, for models, eager calls and constant folding alike.
namespace lanewise {

/// Replaces `outputs` with what follows from `inputs`, short of their elements.
void inferOutputs(const Operator& op, Inputs inputs, Outputs outputs);

/// Whether the shapes and parameters are all there for `makePlan`.
bool canPlan(const Operator& op, Inputs inputs, Outputs outputs);
Plan makePlan(const Operator& op, Inputs inputs, Outputs outputs);

/// Whether all that the outputs depend on is there for `evaluate`.
bool canEvaluate(const Operator& op, Inputs inputs, Outputs outputs);

/// For outputs that were inferred from all that they depend on.
void requireConcrete(Outputs outputs);

/// Computes inferred outputs, into storage of their own. A view shares that of its input.
void evaluate(const Operator& op, Inputs inputs, Outputs outputs);

/// Infers the outputs, and computes them too if that is possible and they are few: this is how the
/// arithmetic that exporters do on shapes gets done before the shapes that depend on it.
void propagate(const Operator& op, Inputs inputs, Outputs outputs);

/// The most elements that `propagate` computes for one output.
inline constexpr size_t kMaxPropagatedElements = 64;

}  // namespace lanewise
