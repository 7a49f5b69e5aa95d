#include <cmath>

#include "ops/attention.h"
#include "ops/matmul.h"
#include "ops/normalize.h"
#include "ops/reshape.h"
#include "ops/strided.h"
#include "passes/match.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

/// The product of two stacks of float32 matrices that computes `value`.
const Node* matMulOf(const Value* value) {
  if (!value->producedBy<ops::MatMul>() || value->info.dtype != DType::Float32) return nullptr;
  const auto isStack = [](const Value* input) { return input->info.rank() >= 2; };
  return value->info.ranked && std::ranges::all_of(value->producer->inputs, isStack)
             ? value->producer
             : nullptr;
}

/// `p`, where `value` is PyTorch's guard against masked rows: `where(isnan(p), 0, p)`.
const Value* guarded(const Value* value) {
  if (!value->producedBy<ops::Where>()) return nullptr;
  const Values& inputs = value->producer->inputs;
  const auto* test = inputs[0]->producedBy<ops::Pointwise>();
  const bool testsIt = test && test->steps[0].function == Function::IsNan &&
                       inputs[0]->producer->inputs[0] == inputs[2];
  return testsIt && inputs[0]->uses == 1 && scalarBeside(inputs[1], inputs[2]) == 0 ? inputs[2]
                                                                                    : nullptr;
}

/// `x`, where `value` is a number times `x`. The number goes into `scale`.
Value* unscaled(Value* value, double& scale) {
  const Product product(value);
  if (product.factors.size() != 1 || !std::isfinite(product.scale)) return value;
  scale *= product.scale;
  return product.factors[0];
}

bool keepsLastAxis(const Axes& order) { return order.back() + 1 == order.size(); }

/// Where `scores` is a multiple of `queries keys`. The values and the mask may be null.
Value* attend(Graph& graph, ops::AttentionAttributes attributes, Value* scores, Value* values,
              Value* mask) {
  const Value* raw = unscaled(scores, attributes.scale);
  const Node* product = matMulOf(raw);
  // Constant keys or values are better packed once.
  if (!product || scores->uses != 1 || raw->uses != 1 || product->inputs[1]->isConstant() ||
      (values && values->isConstant())) {
    return nullptr;
  }
  // A classifier ends in the same two steps, on one matrix of weights that may be quantised.
  if (!values && product->inputs[1]->info.rank() == 2) return nullptr;
  Values inputs{unscaled(product->inputs[0], attributes.scale),
                unscaled(product->inputs[1], attributes.scale), values};
  for (size_t index = 0; index < inputs.size(); ++index) {
    const auto order = orderOf(inputs[index]);
    if (!order || (index == 0 && !keepsLastAxis(*order))) continue;
    attributes.orders[index] = order;
    inputs[index] = inputs[index]->producer->inputs[0];
  }
  if (mask) inputs.push_back(mask);
  return graph.add(make<ops::Attention>(attributes), std::move(inputs));
}

/// Where `weights` is the softmax of scores, to which a mask may have been added.
Value* attendThrough(Graph& graph, const ops::AttentionAttributes& attributes, const Value* weights,
                     Value* values) {
  const auto* softmax = weights->producedBy<ops::Softmax>();
  const size_t rank = weights->info.rank();
  if (!softmax || softmax->logarithm || !weights->info.ranked ||
      resolveAxis(softmax->axis, rank) + 1 != rank)
    return nullptr;
  Value* scores = weights->producer->inputs[0];
  const Node* sum = scores->uses == 1 ? nodeOf(scores, Function::Add) : nullptr;
  if (!sum) return attend(graph, attributes, scores, values, nullptr);
  Value* fused = attend(graph, attributes, sum->inputs[0], values, sum->inputs[1]);
  return fused ? fused : attend(graph, attributes, sum->inputs[1], values, sum->inputs[0]);
}

Value* fuseProducts(Graph& graph, const Node& mixing) {
  const Value* unguarded = guarded(mixing.inputs[0]);
  const Value* weights = unguarded ? unguarded : mixing.inputs[0];
  if (mixing.inputs[0]->uses != 1 || weights->uses != (unguarded ? 2 : 1)) return nullptr;
  return attendThrough(graph, {.zeroMaskedRows = unguarded != nullptr}, weights, mixing.inputs[1]);
}

/// PyTorch's newer exporter swaps the last two axes of the keys with the leading ones merged, and
/// then parts those again. That is one transpose, which attention can take in.
Value* unmergedSwap(Graph& graph, const Value* parted) {
  if (!parted->producedBy<ops::Reshape>()) return nullptr;
  const Value* swapped = parted->producer->inputs[0];
  if (orderOf(swapped) != Axes{0, 2, 1}) return nullptr;
  const Value* merged = swapped->producer->inputs[0];
  if (!merged->producedBy<ops::Reshape>()) return nullptr;
  Value* keys = merged->producer->inputs[0];
  const Dims& dims = keys->info.dims;
  Axes order{0, 1, 3, 2};
  if (dims.size() != 4 || dims.slice(2, 4) != merged->info.dims.slice(1, 3) ||
      permuted(dims, order) != parted->info.dims) {
    return nullptr;
  }
  if (const auto inner = orderOf(keys)) {
    order = permuted(*inner, order);
    keys = keys->producer->inputs[0];
  }
  return graph.add(ops::transpose(order), {keys});
}

Value* fuseResultOrder(Graph& graph, const Value* result, const Axes& order) {
  const auto* attention = result->producedBy<ops::Attention>();
  if (!attention || result->uses != 1 || attention->orders.back() || !keepsLastAxis(order))
    return nullptr;
  ops::AttentionAttributes attributes = *attention;
  attributes.orders.back() = order;
  return graph.add(make<ops::Attention>(attributes), result->producer->inputs);
}

}  // namespace

void fuseAttention(Graph& graph) {
  if (!graph.mayHold<ops::Softmax>()) return;
  graph.rewriteValues([&](Node& node) -> Value* {
    if (const auto order = orderOf(node.outputs[0]))
      return fuseResultOrder(graph, node.inputs[0], *order);
    return matMulOf(node.outputs[0]) ? fuseProducts(graph, node)
                                     : unmergedSwap(graph, node.outputs[0]);
  });
  // Where something else reads the weights, as an output may, they are still made in one pass.
  graph.rewriteValues(
      [&](Node& node) { return attendThrough(graph, {}, node.outputs[0], nullptr); });
}

}  // namespace lanewise::passes
