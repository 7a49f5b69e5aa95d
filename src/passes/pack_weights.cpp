#include <unordered_map>

#include "kernels/convert.h"
#include "ops/weights.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

size_t packedCount = 0;

struct PackedWeights {
  ops::WeightLayout layout;
  Value* value;
  bool isFinite;
};

PackedWeights pack(Graph& graph, Value* weights, const ops::WeightLayout& layout) {
  Tensor source = weights->info.tensor();
  if (source.dtype() != DType::Float32) {
    const Tensor narrow = std::exchange(source, Tensor(DType::Float32, source.shape()));
    kernels::convert(narrow.dtype(), narrow.bytes().data(), source.dtype(), source.bytes().data(),
                     source.size());
  }
  const Tensor packed(DType::Float32, {layout.floats()});
  layout.pack(source.elements<float>().data(), packed.elements<float>().data(),
              {0, layout.units()});
  ++packedCount;
  return {layout, graph.constant(packed),
          ops::areFinite(packed.elements<float>().data(), packed.size())};
}

}  // namespace

void packWeights(Graph& graph) {
  std::unordered_multimap<const Value*, PackedWeights> done;
  const auto packOnce = [&](Value* weights, const ops::WeightLayout& layout) {
    for (auto [entry, end] = done.equal_range(weights); entry != end; ++entry) {
      if (entry->second.layout == layout) return entry->second;
    }
    return done.emplace(weights, pack(graph, weights, layout))->second;
  };

  graph.rewriteValues([&](Node& node) -> Value* {
    const auto* op = node.as<ops::WeightedOperator>();
    Value* weights = op ? node.inputs[1] : nullptr;
    if (!weights || !weights->isConstant() || hubOf(weights->info.dtype) != DType::Float32 ||
        !node.outputs[0]->info.ranked) {
      return nullptr;
    }
    auto [layout, value, isFinite] = packOnce(weights, op->chooseLayout(infosOf(node.inputs)));
    layout.isFinite = isFinite;
    const auto packed = std::static_pointer_cast<ops::WeightedOperator>(op->copy());
    packed->packed = {weights->info.dims, layout};
    Values inputs = node.inputs;
    inputs[1] = value;
    return graph.add(packed, std::move(inputs));
  });
}

size_t packedWeightCount() { return packedCount; }

}  // namespace lanewise::passes
