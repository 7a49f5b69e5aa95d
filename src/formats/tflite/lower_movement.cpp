// The operators that join, part, pad and rearrange tensors.

#include "formats/compositions.h"
#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/split.h"
#include "ops/strided.h"

namespace lanewise::tflite {
namespace {

using Integers = NodeContext::Integers;

/// The inputs, each quantised as the output is.
Values partsOf(const NodeContext& node) {
  const auto wanted = quantizationOf(node.outputTensor());
  Values parts = node.variadicInputs();
  for (size_t at = 0; wanted && at < parts.size(); ++at) {
    if (quantizationOf(node.inputTensor(at)) == wanted) continue;
    parts[at] = node.scope.quantized(node.op.outputs()->Get(0), node.real(at));
  }
  return parts;
}

Lowered lowerConcatenation(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_Concatenation());
  Value* joined = node.concat(partsOf(node), options.axis());
  if (options.activation() == schema::Activation::None) return joined;
  return node.activate(node.scope.dequantized(node.op.outputs()->Get(0), joined), &options);
}

Lowered lowerPack(const NodeContext& node) {
  const int64_t axis = node.require(node.op.options_as_Pack()).axis();
  Values parts = partsOf(node);
  for (Value*& part : parts) part = node.unsqueeze(part, {axis});
  return node.concat(parts, axis);
}

Values split(const NodeContext& node, int64_t axis, Values inputs) {
  // A node has at least one output.
  node.outputTensor();
  return node.graph.add(make<ops::Split>({axis}), std::move(inputs), node.outputCount);
}

Lowered lowerUnpack(const NodeContext& node) {
  const int64_t axis = node.require(node.op.options_as_Unpack()).axis();
  Values parts = split(node, axis, {node[0]});
  for (Value*& part : parts) part = node.term(part).squeeze({axis});
  return parts;
}

Lowered lowerTranspose(const NodeContext& node) {
  return node[0].then(make<ops::Transpose>({node.constantIntegers(1, "a permutation")}));
}

Lowered lowerReverse(const NodeContext& node) {
  const Term axes = node[1].reshape({-1});
  const auto repeated = [&](int64_t number) {
    return node.fill(node.integers({number}), axes.shape());
  };
  return node[0].then(make<ops::Slice>(), {repeated(-1), repeated(INT64_MIN), axes, repeated(-1)});
}

Lowered lowerReverseSequence(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_ReverseSequence());
  return reverseSequences(node[0], node[1], options.batch_axis(), options.sequence_axis());
}

/// What stands for zero in the first input. Null for zero itself.
Value* zeroOf(const NodeContext& node) {
  const auto quantization = quantizationOf(node.inputTensor(0));
  if (!quantization) return nullptr;
  return node[0].like(static_cast<double>(quantization->zeroPoints[0]));
}

/// From a pair for each axis to the order that Pad takes.
Term widthsOf(Term pairs) { return pairs.transpose({1, 0}).reshape({-1}); }

Lowered lowerPad(const NodeContext& node) {
  Value* fill = node.optionalInput(2);
  return node[0].then(make<ops::Pad>({}), {fill ? fill : zeroOf(node), widthsOf(node[1])});
}

Lowered lowerMirrorPad(const NodeContext& node) {
  const bool symmetric = node.require(node.op.options_as_MirrorPad()).symmetric();
  return node[0].then(make<ops::Pad>({symmetric ? ops::PadMode::Symmetric : ops::PadMode::Reflect}),
                      {nullptr, widthsOf(node[1])});
}

/// Puts `gaps[axis]` copies of `fill` between neighbours.
Term dilate(Term x, Term gaps, Value* fill) {
  for (int64_t axis = 0; std::cmp_less(axis, x.rank()); ++axis) {
    const Term gap = gaps.slice(0, axis, axis + 1).cast(DType::Int64);
    const Term length = x.dim(axis) * (gap + 1);
    x = x.unsqueeze({axis + 1})
            .then(make<ops::Pad>({}), {fill, x.list({0, gap}), x.list({axis + 1})})
            .reshape({x.shape(0, axis), length, x.shape(axis + 1)})
            .slice(axis, 0, length - gap);
  }
  return x;
}

Lowered lowerStablehloPad(const NodeContext& node) {
  const auto& options = node.require(node.op.more_options_as_StablehloPad());
  const auto listOf = [&](const auto* list) { return node.term(node.integers(toIntegers(list))); };
  return dilate(node[0], listOf(options.between()), node[1])
      .then(make<ops::Pad>({}),
            {node[1], listOf(options.before()).concat(listOf(options.after()), 0)});
}

/// The axes that a list of block lengths covers, which follow the batch.
Term blockedAxes(Term blocks) { return blocks.dim(0).iota() + 1; }

/// Takes [batch, y, block y, x, block x, ..., rest] to [block y, block x, ..., batch, y, x, ...,
/// rest].
Axes blocksFirst(int64_t count) {
  Axes order;
  for (int64_t axis = 0; axis < count; ++axis) order.push_back(toSize(2 * axis + 2));
  order.push_back(0);
  for (int64_t axis = 0; axis < count; ++axis) order.push_back(toSize(2 * axis + 1));
  order.push_back(order.size());
  return order;
}

Lowered lowerSpaceToBatch(const NodeContext& node) {
  const Term blocks = node[1].cast(DType::Int64);
  const int64_t count = blocks.fixedDim(0);
  const Term x =
      node[0].then(make<ops::Pad>({}), {zeroOf(node), widthsOf(node[2]), blockedAxes(blocks)});
  const Term lengths = x.shape(1, count + 1) / blocks;
  const Term pairs = lengths.unsqueeze({1}).concat(blocks.unsqueeze({1}), 1);
  const Term rest = x.shape(count + 1);
  return x.reshape({x.dim(0), pairs, rest.product()})
      .transpose(blocksFirst(count))
      .reshape({x.dim(0) * blocks.product(), lengths, rest});
}

Lowered lowerBatchToSpace(const NodeContext& node) {
  const Term x = node[0];
  const Term blocks = node[1].cast(DType::Int64);
  const int64_t count = blocks.fixedDim(0);
  const Term batch = x.dim(0) / blocks.product();
  const Term lengths = x.shape(1, count + 1);
  const Term rest = x.shape(count + 1);
  // Negative widths crop.
  return x.reshape({blocks, batch, lengths, rest.product()})
      .transpose(inverted(blocksFirst(count)))
      .reshape({batch, lengths * blocks, rest})
      .then(make<ops::Pad>({}), {nullptr, -widthsOf(node[2]), blockedAxes(blocks)});
}

template <bool ToSpace, auto Options>
Lowered shuffleBlocks(const NodeContext& node) {
  const int64_t size = node.require((node.op.*Options)()).block_size();
  return node[0].then(make<ops::BlockShuffle>({size, ToSpace}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"BATCH_TO_SPACE_ND", lowerBatchToSpace},
    {"CONCATENATION", lowerConcatenation},
    {"DEPTH_TO_SPACE", shuffleBlocks<true, &schema::Operator::options_as_DepthToSpace>},
    {"DILATE",
     [](const NodeContext& node) -> Lowered { return dilate(node[0], node[1] - 1, node[2]); }},
    {"MIRROR_PAD", lowerMirrorPad},
    {"PACK", lowerPack},
    {"PAD", lowerPad},
    {"PADV2", lowerPad},
    {"REVERSE_SEQUENCE", lowerReverseSequence},
    {"REVERSE_V2", lowerReverse},
    {"SPACE_TO_BATCH_ND", lowerSpaceToBatch},
    {"SPACE_TO_DEPTH", shuffleBlocks<false, &schema::Operator::options_as_SpaceToDepth>},
    {"SPLIT",
     [](const NodeContext& node) -> Lowered {
       return split(node, node.constantAxis(0), {node[1]});
     }},
    {"SPLIT_V",
     [](const NodeContext& node) -> Lowered {
       return split(node, node.constantAxis(2), {node[0], node[1]});
     }},
    {"STABLEHLO_PAD", lowerStablehloPad},
    {"TRANSPOSE", lowerTranspose},
    {"UNPACK", lowerUnpack},
});

}  // namespace

std::span<const Lowering> movementLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
