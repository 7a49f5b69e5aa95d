#include <map>

#include "ops/conv.h"
#include "ops/integer_product.h"
#include "passes/quantization.h"

namespace lanewise::passes {
namespace {

using ops::IntegerProduct;

struct PackedWeights {
  ops::IntegerWeights layout;
  Tensor bytes;
};

PackedWeights pack(const IntegerProduct& op, const TensorInfo& weights,
                   const Value* givenZeroPoints) {
  ops::IntegerWeights layout = op.layoutFor(weights.shape());
  std::vector<int32_t> zeroPoints(layout.columns());
  ops::spreadZeroPoints(givenZeroPoints ? &givenZeroPoints->info : nullptr, zeroPoints.data(),
                        zeroPoints.size());
  const ops::IntegerWeights::Source source{weights.data, weights.dtype, zeroPoints.data()};
  layout.specialize(source);
  const Tensor packed(weights.dtype, {layout.bytes()});
  layout.pack(source, packed.bytes().data(), {0, layout.matrices});
  return {layout, packed};
}

}  // namespace

void packIntegerWeights(const WeightUsers& users) {
  // By the bytes of the zero points, and the groups of a convolution.
  std::map<std::pair<const std::byte*, int64_t>, std::optional<PackedWeights>> done;
  for (const auto [graph, node] : users) {
    const auto* op = node->as<IntegerProduct>();
    if (!op || op->packed) continue;
    const TensorInfo& weights = node->inputs[IntegerProduct::Weights]->info;
    const Value* zeroPoints = node->inputs[IntegerProduct::WeightZeroPoints];
    if (zeroPoints && !zeroPoints->isConstant()) continue;

    const ops::Conv* conv = op->conv();
    auto& packed = done[{zeroPoints ? zeroPoints->info.data : nullptr, conv ? conv->groups : 0}];
    if (!packed) packed = pack(*op, weights, zeroPoints);
    const auto packedOp = std::make_shared<IntegerProduct>(*op);
    packedOp->packed = {weights.dims, packed->layout};
    node->op = packedOp;
    graph->replaceInput(*node, IntegerProduct::Weights, graph->constant(packed->bytes));
    graph->replaceInput(*node, IntegerProduct::WeightZeroPoints, nullptr);
  }
}

}  // namespace lanewise::passes
