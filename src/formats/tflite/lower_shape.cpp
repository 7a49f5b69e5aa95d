// The operators that change a tensor's shape or type, or make one from a shape.

#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"
#include "ops/bitcast.h"
#include "ops/generate.h"
#include "ops/reshape.h"
#include "ops/strided.h"

namespace lanewise::tflite {
namespace {

using Integers = NodeContext::Integers;

Lowered lowerReshape(const NodeContext& node) {
  Value* shape = node.optionalInput(1);
  if (!shape || shape->info.rank() != 1) {
    Integers listed = toIntegers(node.require(node.op.options_as_Reshape()).new_shape());
    // Old converters wrote the shape of a scalar as [0].
    if (listed == Integers{0}) listed.clear();
    shape = node.integers(listed);
  }
  return node.reshape(node.input(0), shape);
}

Lowered lowerSqueeze(const NodeContext& node) {
  const auto* options = node.op.options_as_Squeeze();
  const Integers axes = toIntegers(options ? options->squeeze_dims() : nullptr);
  return node.add<ops::Squeeze>({node.input(0), axes.empty() ? nullptr : node.integers(axes)});
}

Lowered lowerBroadcastArgs(const NodeContext& node) {
  const Term flag = node.term(node.graph.scalar(0, DType::Bool));
  return node.asOutput(flag.expand({node[0]}).expand({node[1]}).shape());
}

Lowered lowerBitcast(const NodeContext& node) {
  return node[0].then(make<ops::Bitcast>({dtypeOf(node.outputTensor())}));
}

/// An operator that takes TFLite's inputs as they come.
template <class Op, size_t InputCount>
Lowered direct(const NodeContext& node) {
  Values inputs;
  for (size_t index = 0; index < InputCount; ++index) inputs.push_back(node.input(index));
  return node.add<Op>(std::move(inputs));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"BITCAST", lowerBitcast},
    {"BROADCAST_ARGS", lowerBroadcastArgs},
    {"BROADCAST_TO", direct<ops::Expand, 2>},
    {"CAST", [](const NodeContext& node) -> Lowered { return node.asOutput(node[0]); }},
    // Constants are made dense as they are read.
    {"DENSIFY", [](const NodeContext& node) -> Lowered { return node[0]; }},
    {"EXPAND_DIMS", direct<ops::Unsqueeze, 2>},
    {"FILL", [](const NodeContext& node) -> Lowered { return node.fill(node[1], node[0]); }},
    {"RANGE", direct<ops::Arange, 3>},
    {"RANK",
     [](const NodeContext& node) -> Lowered {
       return node.graph.scalar(node.rankOf(0), DType::Int32);
     }},
    {"RESHAPE", lowerReshape},
    {"SHAPE", [](const NodeContext& node) -> Lowered { return node.asOutput(node[0].shape()); }},
    {"SQUEEZE", lowerSqueeze},
    {"TILE", direct<ops::Tile, 2>},
    {"ZEROS_LIKE",
     [](const NodeContext& node) -> Lowered {
       return node.fill(node[0].like(0), node[0].shape());
     }},
});

}  // namespace

std::span<const Lowering> shapeLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
