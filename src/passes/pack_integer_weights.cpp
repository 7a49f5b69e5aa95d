#include <map>

#include "ops/conv.h"
#include "ops/integer_product.h"
#include "passes/quantization.h"

namespace lanewise::passes {
namespace {

using ops::IntegerProduct;

struct PackedWeights {
  ops::IntegerWeights layout;
  Value* bytes = nullptr;
};

PackedWeights pack(Graph& graph, const IntegerProduct& op, const TensorInfo& weights,
                   const Value* givenZeroPoints) {
  ops::IntegerWeights layout = op.layoutFor(weights.shape());
  std::vector<int32_t> zeroPoints(layout.columns());
  ops::spreadZeroPoints(givenZeroPoints ? &givenZeroPoints->info : nullptr, zeroPoints.data(),
                        zeroPoints.size());
  const ops::IntegerWeights::Source source{weights.data, weights.dtype, zeroPoints.data()};
  layout.specialize(source);
  const Tensor packed(weights.dtype, {layout.bytes()});
  layout.pack(source, packed.bytes().data(), {0, layout.matrices});
  return {layout, graph.constant(packed)};
}

}  // namespace

void packIntegerWeights(Graph& graph) {
  // By the weights, their zero points, and the groups of a convolution.
  std::map<std::tuple<const Value*, const Value*, int64_t>, PackedWeights> done;
  graph.rewriteValues([&](Node& node) -> Value* {
    const auto* op = node.as<IntegerProduct>();
    if (!op || op->packed || !node.outputs[0]->info.ranked) return nullptr;
    Values inputs = node.inputs;
    const Value* weights = inputs[IntegerProduct::Weights];
    const Value* zeroPoints = std::exchange(inputs[IntegerProduct::WeightZeroPoints], nullptr);
    if (!weights->isConstant() || (zeroPoints && !zeroPoints->isConstant())) return nullptr;

    const ops::Conv* conv = op->conv();
    PackedWeights& packed = done[{weights, zeroPoints, conv ? conv->groups : 0}];
    if (!packed.bytes) packed = pack(graph, *op, weights->info, zeroPoints);
    const auto packedOp = std::make_shared<IntegerProduct>(*op);
    packedOp->packed = {weights->info.dims, packed.layout};
    inputs[IntegerProduct::Weights] = packed.bytes;
    return graph.add(packedOp, std::move(inputs));
  });
}

}  // namespace lanewise::passes
