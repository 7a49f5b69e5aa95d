#include "ops/normalize.h"
#include "ops/reduce.h"
#include "passes/match.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

using enum Function;

/// A mean over all the axes from `firstAxis` on, which keeps them.
struct TrailingMean {
  Value* of = nullptr;
  size_t firstAxis = 0;

  bool operator==(const TrailingMean&) const = default;
};

TrailingMean trailingMean(const Value* value) {
  const auto* reduce = value ? value->producedBy<ops::Reduce>() : nullptr;
  if (!reduce || !reduce->mean || !reduce->keepDims || !value->info.ranked) return {};
  const auto axes = reduce->reducedAxes(infosOf(value->producer->inputs));
  if (!axes || axes->empty()) return {};
  const size_t first = std::ranges::min(*axes);
  if (first + axes->size() != value->info.rank()) return {};
  return {value->producer->inputs[0], first};
}

/// The mean, where `value` is `x - mean(x)`.
TrailingMean centring(const Value* value) {
  const Node* difference = nodeOf(value, Subtract);
  const TrailingMean mean = trailingMean(difference ? difference->inputs[1] : nullptr);
  return mean.of && mean.of == difference->inputs[0] ? mean : TrailingMean();
}

/// Where `centred` is `x - mean(x)`, and `padded` is `mean((x - mean(x))^2) + epsilon`.
Value* layerNorm(Graph& graph, const Value* centred, const Value* padded) {
  const TrailingMean mean = centring(centred);
  const auto [varianceValue, epsilon] = withScalar(padded, Add);
  const TrailingMean variance = trailingMean(varianceValue);
  if (!mean.of || variance.firstAxis != mean.firstAxis ||
      centring(argumentOf(variance.of, Square)) != mean) {
    return nullptr;
  }
  return graph.add(make<ops::LayerNorm>({mean.firstAxis, epsilon}), {mean.of});
}

}  // namespace

void fuseLayerNorm(Graph& graph) {
  if (!graph.mayHold<ops::Reduce>()) return;
  graph.rewriteValues([&](Node& node) -> Value* {
    if (nodeOf(node.outputs[0], Divide)) {
      return layerNorm(graph, node.inputs[0], argumentOf(node.inputs[1], Sqrt));
    }
    if (!nodeOf(node.outputs[0], Multiply)) return nullptr;
    for (const size_t first : {0, 1}) {
      const Value* inverse = node.inputs[1 - first];
      const Value* padded = argumentOf(inverse, Rsqrt);
      if (!padded) padded = argumentOf(argumentOf(inverse, Reciprocal), Sqrt);
      if (Value* fused = layerNorm(graph, node.inputs[first], padded)) return fused;
    }
    return nullptr;
  });
}

}  // namespace lanewise::passes
