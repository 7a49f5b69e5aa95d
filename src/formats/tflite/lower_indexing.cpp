// The operators that read or write chosen elements.

#include <bit>

#include "formats/compositions.h"
#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"
#include "ops/gather.h"
#include "ops/nonzero.h"
#include "ops/reshape.h"
#include "ops/scatter.h"
#include "ops/strided.h"
#include "ops/top_k.h"

namespace lanewise::tflite {
namespace {

using Integers = NodeContext::Integers;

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

Lowered lowerGather(const NodeContext& node) {
  const auto* options = node.op.options_as_Gather();
  int64_t batchDims = options ? options->batch_dims() : 0;
  if (batchDims < 0) batchDims += node.rankOf(1);
  return node.add<ops::Gather>({options ? options->axis() : 0, batchDims},
                               {node.input(0), node.input(1)});
}

/// A quantised table stays so, and only the rows that are looked up become floats.
Lowered lowerEmbeddingLookup(const NodeContext& node) {
  const Term rows = node[1].gather(node[0]);
  if (!isFloat(dtypeOf(node.outputTensor()))) return rows;
  const auto quantization = quantizationOf(node.inputTensor(1));
  if (!quantization) return node.real(1).gather(node[0]);
  if (quantization->axis != 0) return node.scope.dequantized(node.inputIndex(1), rows);
  const Term scales = node.term(node.graph.constant(
      Tensor::copyOf(DType::Float64, {quantization->scales.size()}, quantization->scales.data())));
  const Term perRow = scales.cast(DType::Float32).gather(node[0]);
  return rows.cast(DType::Float32) * perRow.reshape({rows.indicesAlong(0).shape()});
}

/// A vector of conditions chooses whole rows.
Lowered lowerSelect(const NodeContext& node) {
  Term condition = node[0];
  while (node.rankOf(0) == 1 && condition.rank() < node.rankOf(1)) {
    condition = condition.unsqueeze({-1});
  }
  return condition.select(node[1], node[2]);
}

Lowered lowerOneHot(const NodeContext& node) {
  return oneHot(node[0], node[1], node[2], node[3],
                node.require(node.op.options_as_OneHot()).axis());
}

Lowered lowerMatrixDiag(const NodeContext& node) {
  const Term index = node[0].dim(-1).iota();
  return index.unsqueeze({1}).equals(index).select(node[0].unsqueeze({-1}), 0);
}

Lowered lowerMatrixSetDiag(const NodeContext& node) {
  const Term x = node[0];
  const Term diagonal = node[1].pad(-1, 0, x.dim(-1) - node[1].dim(-1)).unsqueeze({-2});
  return x.indicesAlong(-2).equals(x.indicesAlong(-1)).select(diagonal, x);
}

Lowered lowerWhere(const NodeContext& node) {
  return node[0].cast(DType::Bool).then(make<ops::NonZero>()).transpose({1, 0});
}

Lowered lowerUnique(const NodeContext& node) {
  const Distinct distinct = unique(node[0], 0, false);
  return Values{distinct.values, node.asOutput(distinct.inverse, 1)};
}

Lowered lowerTopK(const NodeContext& node) {
  const Term indices = node[0].then(make<ops::TopK>({}), {node[1]});
  return Values{node[0].gatherElements(indices, -1), node.asOutput(indices, 1)};
}

/// `base` fills a tensor of `shape`, in which `updates` are then put at their coordinates.
Term scatter(Term base, Term shape, Term coordinates, Term updates,
             std::optional<Function> reduction) {
  return base.with(base.builder().fill(base, shape))
      .then(make<ops::Scatter>({.reduction = reduction}), {coordinates, updates});
}

Lowered lowerScatterNd(const NodeContext& node) {
  return scatter(node[1].like(0), node[2], node[0], node[1], Function::Add);
}

Lowered lowerSparseToDense(const NodeContext& node) {
  const Term coordinates = node.rankOf(0) == 2 ? node[0] : node[0].reshape({-1, 1});
  return scatter(node[3], node[1], coordinates, node[2].expand({coordinates.dim(0)}), std::nullopt);
}

/// The start moves back as far as it takes for the update to fit.
Lowered lowerDynamicUpdateSlice(const NodeContext& node) {
  const Term x = node[0];
  const Term update = node[1];
  const Term start = node[2].cast(DType::Int64).max(0).min(x.shape() - update.shape());
  Term places = start.like(0);
  for (int64_t axis = 0; std::cmp_less(axis, x.rank()); ++axis) {
    places = places * x.dim(axis) + (update.indicesAlong(axis) + start.at(0, axis));
  }
  return x.reshape({-1})
      .then(make<ops::Scatter>({.axis = 0}), {places.reshape({-1}), update.reshape({-1})})
      .reshape({x.shape()});
}

/// Rows with a negative segment go to an extra one in front, which is dropped.
Term reduceSegments(Term x, Term segments, Term count, Function reduction) {
  const double largest = isFloat(x.dtype()) ? std::numeric_limits<float>::max() : INT32_MAX;
  double identity = reduction == Function::Multiply ? 1 : 0;
  if (reduction == Function::Minimum) identity = largest;
  if (reduction == Function::Maximum) identity = isFloat(x.dtype()) ? -largest : INT32_MIN;
  return scatter(x.like(identity), x.list({count + 1, x.shape(segments.rank())}),
                 (segments.max(-1) + 1).unsqueeze({-1}), x, reduction)
      .slice(0, 1);
}

template <Function F>
Lowered unsortedSegments(const NodeContext& node) {
  return reduceSegments(node[0], node[1], node[2], F);
}

Lowered lowerSegmentSum(const NodeContext& node) {
  const Term last = node[1].reduce(ops::Reduction::Max, {0}).max(-1);
  return reduceSegments(node[0], node[1], last + 1, Function::Add);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"DYNAMIC_UPDATE_SLICE", lowerDynamicUpdateSlice},
    {"EMBEDDING_LOOKUP", lowerEmbeddingLookup},
    {"GATHER", lowerGather},
    {"GATHER_ND",
     [](const NodeContext& node) -> Lowered {
       return node[0].then(make<ops::GatherNd>({}), {node[1]});
     }},
    {"MATRIX_DIAG", lowerMatrixDiag},
    {"MATRIX_SET_DIAG", lowerMatrixSetDiag},
    {"ONE_HOT", lowerOneHot},
    {"SCATTER_ND", lowerScatterNd},
    {"SEGMENT_SUM", lowerSegmentSum},
    {"SELECT", lowerSelect},
    {"SELECT_V2",
     [](const NodeContext& node) -> Lowered { return node[0].select(node[1], node[2]); }},
    {"SLICE", lowerSlice},
    {"SPARSE_TO_DENSE", lowerSparseToDense},
    {"STRIDED_SLICE", lowerStridedSlice},
    {"TOPK_V2", lowerTopK},
    {"UNIQUE", lowerUnique},
    {"UNSORTED_SEGMENT_MAX", unsortedSegments<Function::Maximum>},
    {"UNSORTED_SEGMENT_MIN", unsortedSegments<Function::Minimum>},
    {"UNSORTED_SEGMENT_PROD", unsortedSegments<Function::Multiply>},
    {"UNSORTED_SEGMENT_SUM", unsortedSegments<Function::Add>},
    {"WHERE", lowerWhere},
});

}  // namespace

std::span<const Lowering> indexingLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
