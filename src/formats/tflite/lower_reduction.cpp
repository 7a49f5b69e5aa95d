// The operators that combine elements along an axis.

#include "formats/compositions.h"
#include "formats/tflite/lowerings.h"
#include "ops/bitcast.h"
#include "ops/fourier.h"

namespace lanewise::tflite {
namespace {

using ops::Reduction;

template <Reduction R, bool Mean = false>
Lowered reduce(const NodeContext& node) {
  const auto* options = node.op.options_as_Reducer();
  Value* axes = node.input(1);
  // TFLite allows an axis to be listed twice.
  if (const auto listed = axes->info.integers(); listed && node.rankOf(0) > 0) {
    std::set<int64_t> distinct;
    for (const int64_t axis : *listed) distinct.insert(resolveAxis(axis, node.rankOf(0)));
    axes = node.integers({distinct.begin(), distinct.end()});
  }
  return node.add<ops::Reduce>({R, Mean, options && options->keep_dims()},
                               {node.input(0), node.rankOf(0) > 0 ? axes : nullptr});
}

template <bool Largest>
Lowered argExtreme(const NodeContext& node) {
  return node.asOutput(
      node[0].then(make<ops::ArgExtreme>({{.largest = Largest}, node.constantAxis(1), false})));
}

Lowered lowerCumsum(const NodeContext& node) {
  const auto* options = node.op.options_as_Cumsum();
  return node.add<ops::CumSum>({options && options->exclusive(), options && options->reverse()},
                               {node[0], node[1]});
}

Lowered lowerSoftmax(const NodeContext& node) {
  const double beta = node.require(node.op.options_as_Softmax()).beta();
  return (beta == 1 ? node[0] : node[0] * beta).softmax();
}

Lowered lowerL2Normalization(const NodeContext& node) {
  constexpr double kLeastNorm = 1e-6;
  const Term x = node[0].widened();
  const Term norm = x.square().sum({-1}).sqrt().max(kLeastNorm);
  return node.activate((x / norm).cast(node[0].dtype()), node.op.options_as_L2Norm());
}

Lowered lowerLocalResponse(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_LocalResponse());
  return localResponseNormalize(
      node[0], -1,
      {options.radius(), options.radius(), options.bias(), options.alpha(), options.beta()});
}

Lowered lowerFullyConnected(const NodeContext& node) {
  const auto* options = node.op.options_as_FullyConnected();
  if (options && options->weights_format() != 0) {
    fail(ErrorCode::Unsupported, "shuffled weights are not supported");
  }
  Term x = node[0];
  const Dims& given = x.info().dims;
  const Dims& weights = node[1].info().dims;
  const bool isRows = given.size() == 2 && weights.size() == 2 && given[1] == weights[1];
  if (!isRows && (!options || !options->keep_num_dims())) {
    // Reshaping first leaves the dequantisation next to the product, for an integer kernel to take.
    const Term rows = node.stored(0).reshape({-1, node[1].dim(1)});
    x = node.term(node.scope.dequantized(node.inputIndex(0), rows));
  }
  const Term product = node.factorOf(1, x, -1).matMul(node[1].transpose({1, 0}));
  return node.activate(node.addBias(product, node.optionalInput(2)), options);
}

Lowered lowerBatchMatMul(const NodeContext& node) {
  const auto* options = node.op.options_as_BatchMatMul();
  const Term left = options && options->adj_x() ? node[0].moveAxis(-1, -2) : node[0];
  const Term right = options && options->adj_y() ? node[1].moveAxis(-1, -2) : node[1];
  return node.factorOf(1, left, -1).matMul(right);
}

/// Along the last axis, where only the first half of the spectrum is kept, and then the one before.
Lowered lowerRfft2d(const NodeContext& node) {
  const Term rows =
      node[0].unsqueeze({-1}).then(make<ops::Dft>({.oneSided = true}), {node[1].at(0, 1)});
  const Term both = rows.moveAxis(-3, -2).then(make<ops::Dft>({}), {node[1].at(0, 0)});
  return both.moveAxis(-2, -3).then(make<ops::Bitcast>({DType::Complex64}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ARG_MAX", argExtreme<true>},
    {"ARG_MIN", argExtreme<false>},
    {"BATCH_MATMUL", lowerBatchMatMul},
    {"CUMSUM", lowerCumsum},
    {"FULLY_CONNECTED", lowerFullyConnected},
    {"L2_NORMALIZATION", lowerL2Normalization},
    {"LOCAL_RESPONSE_NORMALIZATION", lowerLocalResponse},
    {"LOG_SOFTMAX", [](const NodeContext& node) -> Lowered { return node[0].softmax(-1, true); }},
    {"MEAN", reduce<Reduction::Sum, true>},
    {"REDUCE_ALL", reduce<Reduction::Min>},
    {"REDUCE_ANY", reduce<Reduction::Max>},
    {"REDUCE_MAX", reduce<Reduction::Max>},
    {"REDUCE_MIN", reduce<Reduction::Min>},
    {"REDUCE_PROD", reduce<Reduction::Product>},
    {"RFFT2D", lowerRfft2d},
    {"SOFTMAX", lowerSoftmax},
    {"SUM", reduce<Reduction::Sum>},
});

}  // namespace

std::span<const Lowering> reductionLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
