#include "base/error.h"
#include "formats/compositions.h"
#include "formats/onnx/attention.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "ops/non_max_suppression.h"
#include "ops/nonzero.h"
#include "ops/top_k.h"

// Operators that find places in a tensor, or write to them.
namespace lanewise::onnx {
namespace {

using enum Function;

Term scatter(const NodeContext& node, std::optional<int64_t> axis) {
  constexpr std::array<std::optional<Function>, 5> kReductions{std::nullopt, Add, Multiply, Maximum,
                                                               Minimum};
  const size_t reduction = node.choiceIndex("reduction", {"none", "add", "mul", "max", "min"});
  return node[0].scatter(node[1], node[2], {axis, kReductions[reduction]});
}

Lowered lowerScatterElements(const NodeContext& node) {
  return scatter(node, node.integer("axis", 0));
}

Lowered lowerTensorScatter(const NodeContext& node) {
  const Term cache = node[0];
  const int64_t axis = resolveAxis(node.integer("axis", -2), cache.rank());
  if (axis == 0) fail(ErrorCode::InvalidModel, "the axis cannot be that of the batch");
  const Term starts = node.optionalInput(2) ? node[2] : cache.list({0});
  Term places = starts.unsqueeze({1}) + node[1].dim(axis).iota();
  if (node.choice<bool>("mode", {"linear", "circular"})) places = places % cache.dim(axis);
  return writeToCache(cache, node[1], places, axis);
}

Term nonZero(Term x) { return x.cast(DType::Bool).then(make<ops::NonZero>()); }

Lowered lowerCompress(const NodeContext& node) {
  const Term kept = nonZero(node[1].ofRank(1)).squeeze({0});
  if (node.find("axis")) return node[0].gather(kept, node.integer("axis"));
  return node[0].reshape({-1}).gather(kept);
}

Lowered lowerTopK(const NodeContext& node) {
  const int64_t axis = node.integer("axis", -1);
  const Term indices = node[0].then(make<ops::TopK>({axis, node.flag("largest", true)}),
                                    {node.required(node.listOrInput("k", 1), "k")});
  return Values{node[0].gatherElements(indices, axis), indices};
}

Lowered lowerNonMaxSuppression(const NodeContext& node) {
  const Values found =
      node.graph.add(make<ops::NonMaxSuppression>({.centred = node.flag("center_point_box")}),
                     {node.input(0), node.input(1), node.optionalInput(2), node.optionalInput(3),
                      node.optionalInput(4)},
                     2);
  return node.term(found[0]).slice(0, 0, node.term(found[1]));
}

Lowered lowerUnique(const NodeContext& node) {
  const auto [values, first, inverse, counts] =
      unique(node.find("axis") ? node[0] : node[0].reshape({-1}), node.integer("axis", 0),
             node.flag("sorted", true));
  return Values{values, first, inverse, counts};
}

Lowered lowerOneHot(const NodeContext& node) {
  const Term depth = node[1].cast(DType::Int64).reshape({});
  Term indices = node[0].cast(DType::Int64);
  if (node.opset >= 11) indices = (indices < 0).select(indices + depth, indices);
  const Term values = node[2].reshape({2});
  return oneHot(indices, depth, values.at(0, 1), values.at(0, 0), node.integer("axis", -1));
}

/// Which diagonal each element of the last two axes is on: 0 for the main one, and more above it.
Term diagonalOf(Term x) { return x.indicesAlong(-1) - x.indicesAlong(-2); }

Lowered lowerTrilu(const NodeContext& node) {
  const Term diagonal = diagonalOf(node[0]);
  const Term edge = node.optionalInput(1) ? node[1].reshape({}) : diagonal.like(0);
  return (node.flag("upper", true) ? diagonal >= edge : diagonal <= edge).select(node[0], 0);
}

Lowered lowerEyeLike(const NodeContext& node) {
  const Term x = node[0].ofRank(2);
  return diagonalOf(x)
      .equals(x.list({node.integer("k", 0)}))
      .cast(dtypeOf(node, "dtype", x.dtype()));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"Compress", lowerCompress},
    {"EyeLike", lowerEyeLike},
    {"NonMaxSuppression", lowerNonMaxSuppression},
    {"NonZero", [](const NodeContext& node) -> Lowered { return nonZero(node[0]); }},
    {"OneHot", lowerOneHot},
    {"ReverseSequence",
     [](const NodeContext& node) -> Lowered {
       return reverseSequences(node[0], node[1], node.integer("batch_axis", 1),
                               node.integer("time_axis", 0));
     }},
    {"Scatter", lowerScatterElements},
    {"ScatterElements", lowerScatterElements},
    {"ScatterND", [](const NodeContext& node) -> Lowered { return scatter(node, std::nullopt); }},
    {"TensorScatter", lowerTensorScatter},
    {"TopK", lowerTopK},
    {"Trilu", lowerTrilu},
    {"Unique", lowerUnique},
});

}  // namespace

std::span<const Lowering> indexingLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
