#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"

namespace lanewise::onnx {
namespace {

using enum Function;
using ops::Reduction;

Term reduceWith(const NodeContext& node, Term x, ops::ReduceAttributes how) {
  how.emptyMeansAll = !node.flag("noop_with_empty_axes");
  Value* axes = node.listOrInput("axes", 1);
  return x.then(make<ops::Reduce>(how), {axes || how.emptyMeansAll ? axes : node.integers({})});
}

Term reduce(const NodeContext& node, Term x, Reduction reduction, bool mean = false) {
  return reduceWith(node, x, {reduction, mean, node.flag("keepdims", true)});
}

template <Reduction R, bool Mean = false>
Lowered plainReduce(const NodeContext& node) {
  return reduce(node, node[0], R, Mean);
}

template <Function F>
Lowered sumOf(const NodeContext& node) {
  const Term x = isFloat(node[0].dtype()) ? node[0].widened() : node[0];
  return reduce(node, x.apply(F), Reduction::Sum).cast(node[0].dtype());
}

Lowered lowerReduceL2(const NodeContext& node) {
  return reduce(node, node[0].widened().square(), Reduction::Sum).sqrt().cast(node[0].dtype());
}

Lowered lowerReduceLogSum(const NodeContext& node) {
  return reduce(node, node[0].widened(), Reduction::Sum).apply(Log).cast(node[0].dtype());
}

Lowered lowerReduceLogSumExp(const NodeContext& node) {
  const Term x = node[0].widened();
  // Taking off the largest element keeps the exponentials finite, unless it is infinite itself.
  const Term largest = reduceWith(node, x, {.reduction = Reduction::Max});
  const Term shift = (!largest.apply(IsInf)).select(largest, 0);
  const Term sum = reduce(node, (x - shift).apply(Exp), Reduction::Sum);
  return (sum.apply(Log) + reduce(node, shift, Reduction::Sum)).cast(node[0].dtype());
}

template <bool Largest>
Lowered argExtreme(const NodeContext& node) {
  return node.add<ops::ArgExtreme>({.search = {Largest, node.flag("select_last_index")},
                                    .axis = node.integer("axis", 0),
                                    .keepDims = node.flag("keepdims", true)},
                                   {node.input(0)});
}

template <bool Product>
Lowered cumulative(const NodeContext& node) {
  return node[0].then(make<ops::CumSum>({node.flag("exclusive"), node.flag("reverse"), Product}),
                      {node[1]});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ArgMax", argExtreme<true>},
    {"ArgMin", argExtreme<false>},
    {"CumProd", cumulative<true>},
    {"CumSum", cumulative<false>},
    {"ReduceL1", sumOf<Abs>},
    {"ReduceL2", lowerReduceL2},
    {"ReduceLogSum", lowerReduceLogSum},
    {"ReduceLogSumExp", lowerReduceLogSumExp},
    {"ReduceMax", plainReduce<Reduction::Max>},
    {"ReduceMean", plainReduce<Reduction::Sum, true>},
    {"ReduceMin", plainReduce<Reduction::Min>},
    {"ReduceProd", plainReduce<Reduction::Product>},
    {"ReduceSum", plainReduce<Reduction::Sum>},
    {"ReduceSumSquare", sumOf<Square>},
});

}  // namespace

std::span<const Lowering> reductionLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
