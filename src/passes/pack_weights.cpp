#include "kernels/convert.h"
#include "ops/weights.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

size_t packedCount = 0;

struct PackedWeights {
  ops::WeightLayout layout;
  Tensor floats;
  bool isFinite;
};

PackedWeights pack(Tensor source, const ops::WeightLayout& layout) {
  if (source.dtype() != DType::Float32) {
    const Tensor narrow = std::exchange(source, Tensor(DType::Float32, source.shape()));
    kernels::convert(narrow.dtype(), narrow.bytes().data(), source.dtype(), source.bytes().data(),
                     source.size());
  }
  const Tensor packed(DType::Float32, {layout.floats()});
  layout.pack(source.elements<float>().data(), packed.elements<float>().data(),
              {0, layout.units()});
  ++packedCount;
  return {layout, packed, ops::areFinite(packed.elements<float>().data(), packed.size())};
}

}  // namespace

void packWeights(const WeightUsers& users) {
  std::vector<PackedWeights> done;
  for (const auto [graph, node] : users) {
    const auto* op = node->as<ops::WeightedOperator>();
    const TensorInfo& weights = node->inputs[1]->info;
    if (!op || hubOf(weights.dtype) != DType::Float32) continue;

    ops::WeightLayout layout = op->chooseLayout(infosOf(node->inputs));
    const auto known = std::ranges::find(done, layout, &PackedWeights::layout);
    const PackedWeights& chosen =
        known != done.end() ? *known : done.emplace_back(pack(weights.tensor(), layout));
    layout.isFinite = chosen.isFinite;
    const auto packed = std::static_pointer_cast<ops::WeightedOperator>(op->copy());
    packed->packed = {weights.dims, layout};
    node->op = packed;
    graph->replaceInput(*node, 1, graph->constant(chosen.floats));
  }
}

size_t packedWeightCount() { return packedCount; }

}  // namespace lanewise::passes
