#include <bit>

#include "formats/tflite/node_context.h"
#include "ops/gather.h"
#include "ops/pad.h"
#include "ops/reshape.h"
#include "ops/split.h"
#include "ops/strided.h"

namespace lanewise::tflite {
namespace {

using Integers = NodeContext::Integers;

/// For an input that a core operator takes as an attribute.
Integers constantIntegers(const NodeContext& node, size_t index, std::string_view what) {
  auto values = node.input(index)->info.integers();
  if (!values) fail(ErrorCode::Unsupported, what, " that is not constant is not supported");
  return std::move(*values);
}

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

Lowered lowerConcatenation(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_Concatenation());
  return node.activate(node.concat(node.variadicInputs(), options.axis()), options.activation());
}

Lowered lowerPack(const NodeContext& node) {
  const int64_t axis = node.require(node.op.options_as_Pack()).axis();
  Values parts = node.variadicInputs();
  for (Value*& part : parts) part = node.unsqueeze(part, {axis});
  return node.concat(parts, axis);
}

Lowered lowerUnpack(const NodeContext& node) {
  const int64_t axis = node.require(node.op.options_as_Unpack()).axis();
  Values parts = node.graph.add(make<ops::Split>({axis}), {node.input(0)}, node.outputCount);
  for (Value*& part : parts) part = node.add<ops::Squeeze>({part, node.integers({axis})});
  return parts;
}

Lowered lowerSplit(const NodeContext& node) {
  const Integers axis = constantIntegers(node, 0, "an axis");
  if (axis.size() != 1) fail(ErrorCode::InvalidModel, "expected one axis, got ", axis);
  return node.graph.add(make<ops::Split>({axis[0]}), {node.input(1)}, node.outputCount);
}

Lowered lowerSlice(const NodeContext& node) {
  Value* begin = node.cast(node.input(1), DType::Int64);
  Value* size = node.cast(node.input(2), DType::Int64);
  Value* end =
      node.add<ops::Where>({node.combine(Function::Less, size, 0.0), node.integers({INT64_MAX}),
                            node.combine(Function::Add, begin, size)});
  return node.add<ops::Slice>({node.input(0), begin, end});
}

/// Each entry of the bounds is a range, an index, a new axis or an ellipsis, as in Python.
Lowered lowerStridedSlice(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_StridedSlice());
  const auto entries = node.input(1)->info.elementsAsDims();
  if (!entries) fail(ErrorCode::Unsupported, "the count of bounds must be known at load");
  const int64_t count = entries->size();
  const auto has = [](uint32_t mask, int64_t entry) { return ((mask >> entry) & 1U) != 0; };
  const auto where = [&](uint32_t mask, Value* ifSet, Value* otherwise) {
    Integers bits;
    for (int64_t entry = 0; entry < count; ++entry) bits.push_back(has(mask, entry) ? 1 : 0);
    return node.add<ops::Where>({node.cast(node.integers(bits), DType::Bool), ifSet, otherwise});
  };
  const auto number = [&](int64_t value) { return node.integers({value}); };
  const uint32_t newAxes = options.new_axis_mask() & ~options.ellipsis_mask();
  const uint32_t indexed = options.shrink_axis_mask() & ~newAxes & ~options.ellipsis_mask();

  Value* begin = node.cast(node.input(1), DType::Int64);
  Value* end = node.cast(node.input(2), DType::Int64);
  Value* step = where(indexed, number(1), node.cast(node.input(3), DType::Int64));
  if (options.offset()) end = node.combine(Function::Add, begin, end);
  Value* rising = node.combine(Function::Greater, step, 0.0);
  Value* largest = number(INT64_MAX);
  begin = where(options.begin_mask(), node.add<ops::Where>({rising, number(0), largest}), begin);
  Value* afterIndex = node.add<ops::Where>({node.combine(Function::Equal, begin, -1.0), largest,
                                            node.combine(Function::Add, begin, 1.0)});
  end = where(indexed, afterIndex, where(options.end_mask(), largest, end));

  // Entries after an ellipsis count their axes from the end.
  Integers ranges;
  Integers axes;
  Integers dropped;
  Integers added;
  const auto countFrom = [&](int64_t entry, uint32_t skipped) -> int64_t {
    const uint32_t counted = ~skipped & ((1U << count) - 1);
    const uint32_t before = (1U << entry) - 1;
    return (options.ellipsis_mask() & before) != 0 ? -std::popcount(counted & ~before)
                                                   : std::popcount(counted & before);
  };
  for (int64_t entry = 0; entry < count; ++entry) {
    if (has(newAxes, entry)) {
      added.push_back(countFrom(entry, indexed));
    } else if (!has(options.ellipsis_mask(), entry)) {
      ranges.push_back(entry);
      axes.push_back(countFrom(entry, newAxes));
      if (has(indexed, entry)) dropped.push_back(axes.back());
    }
  }
  const auto ofRanges = [&](Value* list) {
    return node.add<ops::Gather>({}, {list, node.integers(ranges)});
  };
  Value* result = node.add<ops::Slice>(
      {node.input(0), ofRanges(begin), ofRanges(end), node.integers(axes), ofRanges(step)});
  return node.unsqueeze(node.add<ops::Squeeze>({result, node.integers(dropped)}), added);
}

Value* pad(const NodeContext& node, ops::PadMode mode) {
  Value* widths = node.reshape(node.transpose(node.input(1), {1, 0}), node.integers({-1}));
  return node.add<ops::Pad>({mode}, {node.input(0), node.optionalInput(2), widths});
}

Lowered lowerPad(const NodeContext& node) { return pad(node, ops::PadMode::Constant); }

Lowered lowerMirrorPad(const NodeContext& node) {
  const bool symmetric = node.require(node.op.options_as_MirrorPad()).symmetric();
  return pad(node, symmetric ? ops::PadMode::Symmetric : ops::PadMode::Reflect);
}

Lowered lowerGather(const NodeContext& node) {
  const auto* options = node.op.options_as_Gather();
  int64_t batchDims = options ? options->batch_dims() : 0;
  if (batchDims < 0) batchDims += node.rankOf(1);
  return node.add<ops::Gather>({options ? options->axis() : 0, batchDims},
                               {node.input(0), node.input(1)});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"CONCATENATION", lowerConcatenation},
    {"EXPAND_DIMS",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Unsqueeze>({node.input(0), node.input(1)});
     }},
    {"GATHER", lowerGather},
    {"MIRROR_PAD", lowerMirrorPad},
    {"PACK", lowerPack},
    {"PAD", lowerPad},
    {"PADV2", lowerPad},
    {"RESHAPE", lowerReshape},
    {"SHAPE",
     [](const NodeContext& node) -> Lowered {
       return node.cast(node.shapeOf(node.input(0)), node.outputType);
     }},
    {"SLICE", lowerSlice},
    {"SPLIT", lowerSplit},
    {"SQUEEZE", lowerSqueeze},
    {"STRIDED_SLICE", lowerStridedSlice},
    {"TRANSPOSE",
     [](const NodeContext& node) -> Lowered {
       return node.add<ops::Transpose>({constantIntegers(node, 1, "a permutation")},
                                       {node.input(0)});
     }},
    {"UNPACK", lowerUnpack},
});

}  // namespace

std::span<const Lowering> movementLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
