#include <cmath>

#include "ops/builder.h"
#include "ops/conv.h"
#include "ops/conv_transpose.h"
#include "ops/matmul.h"
#include "passes/fold_constants.h"
#include "passes/match.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

using enum Function;

/// A node that multiplies by constant weights, and the constant bias that is added to it, if any.
struct Linear {
  const Node* node = nullptr;
  Value* bias = nullptr;
};

/// Whether `constant` holds one finite number, or one for each of the last axis of `x`.
bool isFoldable(const Value* constant, const Value* x) {
  return constant->isConstant() && isPerChannel(constant, x) &&
         std::ranges::all_of(constant->info.numbers().value(),
                             [](double n) { return std::isfinite(n); });
}

Linear linearOf(const Value* value) {
  Value* bias = nullptr;
  if (const Node* sum = nodeOf(value, Add); sum && value->uses == 1) {
    const size_t first = sum->inputs[0]->isConstant() ? 1 : 0;
    value = sum->inputs[first];
    bias = sum->inputs[1 - first];
    if (!isFoldable(bias, value)) return {};
  }
  if (value->uses != 1 || !value->producedBy<ops::WeightedOperator>()) return {};
  const Value* weights = value->producer->inputs[1];
  return weights->isConstant() && weights->info.rank() >= 2 ? Linear{value->producer, bias}
                                                            : Linear();
}

/// The list `scales`, shaped to multiply the weights of each output channel. Null if it cannot.
Value* alongOutputChannels(const ops::Builder& build, const Node& linear, Value* scales) {
  if (linear.as<ops::MatMul>() || scales->info.size() == 1) return scales;
  if (const auto* transposed = linear.as<ops::ConvTranspose>()) {
    return transposed->groups == 1 ? scales : nullptr;
  }
  ops::Builder::Integers shape(linear.inputs[1]->info.rank(), 1);
  shape[0] = -1;
  return linear.as<ops::Conv>() ? build.reshape(scales, build.integers(shape)) : nullptr;
}

/// `function(linear, constant)`, as a linear node with other constants.
Value* fold(const ops::Builder& build, const Linear& linear, Function function, Value* constant) {
  Graph& graph = build.graph;
  Value* list = build.reshape(constant, build.integers({-1}));
  Value* product = linear.node->outputs[0];
  if (function == Multiply) {
    Values inputs = linear.node->inputs;
    // Scaling shared weights would hold them twice.
    Value* scales = inputs[1]->uses == 1 ? alongOutputChannels(build, *linear.node, list) : nullptr;
    if (!scales) return nullptr;
    inputs[1] = addFolded(graph, ops::pointwise(Multiply), {inputs[1], scales});
    product = graph.add(linear.node->op, std::move(inputs));
    if (!linear.bias) return product;
  }
  Value* bias =
      linear.bias ? addFolded(graph, ops::pointwise(function), {linear.bias, list}) : list;
  return build.addBias(product, bias);
}

}  // namespace

void foldScales(Graph& graph) {
  graph.rewriteValues([&](Node& node) -> Value* {
    const ops::ChainStep* step = stepOf(node.outputs[0]);
    if (!step || (step->function != Multiply && step->function != Add)) return nullptr;
    const size_t first = node.inputs[0]->isConstant() ? 1 : 0;
    Value* constant = node.inputs[1 - first];
    const Linear linear = linearOf(node.inputs[first]);
    if (!linear.node || !isFoldable(constant, node.inputs[first]) ||
        node.inputs[first]->info.rank() == 0)
      return nullptr;
    return fold(ops::Builder(graph), linear, step->function, constant);
  });
}

}  // namespace lanewise::passes
