#include "base/error.h"
#include "formats/compositions.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "ops/normalize.h"
#include "ops/reshape.h"

namespace lanewise::onnx {
namespace {

using enum Function;

Term oneHotOfLargest(Term x, int64_t axis) {
  return x.indicesAlong(axis).equals(x.argMax(axis)).cast(x.dtype());
}

template <Term (*Normalize)(Term, int64_t)>
Lowered alongAxis(const NodeContext& node) {
  const Term x = node[0];
  const int64_t axis = node.integer("axis", node.opset < 13 ? 1 : -1);
  const bool isLast = axis == -1 || (x.info().ranked && std::cmp_equal(axis + 1, x.rank()));
  if (node.opset >= 13 || isLast) return Normalize(x, axis);
  // Older operator sets take all the axes from `axis` on as one.
  return node.reshape(Normalize(x.then(make<ops::Flatten>({axis})), 1), x.shape());
}

template <bool Logarithm>
Term softmax(Term x, int64_t axis) {
  return x.softmax(axis, Logarithm);
}

double epsilonOf(const NodeContext& node) { return node.real("epsilon", 1e-5F); }

Term standardize(Term x, int64_t firstAxis, double epsilon) {
  return x.then(make<ops::LayerNorm>({firstAxis, epsilon}));
}

struct Moments {
  Term mean;
  Term variance;

  Moments(Term x, const Integers& axes, bool keepDims = true)
      : mean(x.mean(axes, keepDims)), variance((x - x.mean(axes)).square().mean(axes, keepDims)) {}
};

Term inverseRootMeanSquare(Term x, int64_t firstAxis, double epsilon) {
  const Integers axes = firstAxis == -1 ? Integers{-1} : x.axesFrom(firstAxis);
  return (x.square().mean(axes) + epsilon).apply(Rsqrt);
}

Lowered lowerBatchNormalization(const NodeContext& node) {
  if (node.wantsOutput(3) || node.wantsOutput(4)) {
    fail(ErrorCode::Unsupported, "the outputs saved_mean and saved_var are not supported");
  }
  const Term x = node[0].widened();
  const auto parameter = [&](size_t index) { return node[index].cast(x.dtype()); };
  Term mean = parameter(3);
  Term variance = parameter(4);
  Values outputs(1);
  if (node.flag("training_mode") || node.wantsOutput(1)) {
    Integers axes = x.axesFrom(0);
    std::erase(axes, 1);
    const Moments batch(x, axes, false);
    const double momentum = node.real("momentum", 0.9F);
    outputs.push_back((mean * momentum + batch.mean * (1 - momentum)).cast(node[3].dtype()));
    outputs.push_back(
        (variance * momentum + batch.variance * (1 - momentum)).cast(node[4].dtype()));
    mean = batch.mean;
    variance = batch.variance;
  }
  const auto lined = [&](Term list) {
    return node.flag("spatial", true) ? node.term(node.alongChannels(list, x.rank())) : list;
  };
  // As a scale and a shift, which fold into the convolution before them.
  const Term scale = parameter(1) / (variance + epsilonOf(node)).sqrt();
  outputs[0] = (x * lined(scale) + lined(parameter(2) - mean * scale)).cast(node[0].dtype());
  return outputs;
}

/// Applies inputs 1 and 2, which are lists along the second axis.
Term scaleChannels(const NodeContext& node, Term x) {
  const auto parameter = [&](size_t index) {
    return node.term(node.alongChannels(node[index].cast(x.dtype()), x.rank()));
  };
  return x * parameter(1) + parameter(2);
}

Lowered lowerInstanceNormalization(const NodeContext& node) {
  return scaleChannels(node, standardize(node[0].widened(), 2, epsilonOf(node)))
      .cast(node[0].dtype());
}

Lowered lowerGroupNormalization(const NodeContext& node) {
  const Term x = node[0].widened();
  const int64_t count = countOf(node, "num_groups");
  const Term groups =
      standardize(x.reshape({x.dim(0), count, x.dim(1) / count, x.shape(2)}), 2, epsilonOf(node));
  // Operator set 18 has a scale and a bias for each group, and not for each channel.
  const Term y = node.opset < 21 ? scaleChannels(node, groups).reshape({x.shape()})
                                 : scaleChannels(node, groups.reshape({x.shape()}));
  return y.cast(node[0].dtype());
}

Term layerNorm(Term x, int64_t axis, double epsilon, Term scale, Value* bias) {
  return (standardize(x.widened(), axis, epsilon) * scale.widened()).plus(bias);
}

Lowered lowerLayerNormalization(const NodeContext& node) {
  const Term x = node[0].widened();
  const int64_t axis = node.integer("axis", -1);
  const Term y =
      layerNorm(x, axis, epsilonOf(node), node[1], node.optionalInput(2)).cast(node[0].dtype());
  if (!node.wantsOutput(1) && !node.wantsOutput(2)) return y;
  const auto [mean, variance] = Moments(x, x.axesFrom(axis));
  const DType stash = dtypeOf(node, "stash_type", DType::Float32);
  return Values{y, mean.cast(stash), (variance + epsilonOf(node)).apply(Rsqrt).cast(stash)};
}

Lowered lowerRmsNormalization(const NodeContext& node) {
  const Term x = node[0].widened();
  const Term factor = inverseRootMeanSquare(x, node.integer("axis", -1), epsilonOf(node));
  return Values{(x * factor * node[1].cast(x.dtype())).cast(node[1].dtype()), factor};
}

Lowered lowerLpNormalization(const NodeContext& node) {
  const int64_t order = node.integer("p", 2);
  if (order != 1 && order != 2) fail(ErrorCode::InvalidModel, "expected p of 1 or 2, got ", order);
  const Term x = node[0].widened();
  const Integers axes{node.integer("axis", -1)};
  const Term norm = order == 1 ? x.apply(Abs).sum(axes) : x.square().sum(axes).sqrt();
  return (x / norm.equals(0).select(norm.like(1), norm)).cast(node[0].dtype());
}

Lowered lowerMeanVarianceNormalization(const NodeContext& node) {
  const Term x = node[0].widened();
  const auto [mean, variance] = Moments(x, node.list("axes").value_or(Integers{0, 2, 3}));
  return ((x - mean) / (variance.sqrt() + 1e-9)).cast(node[0].dtype());
}

Lowered lowerLrn(const NodeContext& node) {
  const int64_t size = countOf(node, "size");
  return localResponseNormalize(node[0], 1,
                                {.before = (size - 1) / 2,
                                 .after = size / 2,
                                 .bias = node.real("bias", 1),
                                 .alpha = node.real("alpha", 1e-4F) / static_cast<double>(size),
                                 .beta = node.real("beta", 0.75)});
}

constexpr float kTransformerEpsilon = 1e-12F;

template <bool Simplified>
Lowered skipLayerNormalization(const NodeContext& node) {
  if (node.wantsOutput(1) || node.wantsOutput(2)) {
    fail(ErrorCode::Unsupported, "the outputs mean and inv_std_var are not supported");
  }
  const double epsilon = node.real("epsilon", kTransformerEpsilon);
  const Term sum = node[0].widened().plus(node.optionalInput(Simplified ? 3 : 4)).plus(node[1]);
  const Term y = Simplified ? sum * inverseRootMeanSquare(sum, -1, epsilon) * node[2].widened()
                            : layerNorm(sum, -1, epsilon, node[2], node.optionalInput(3));
  return Values{y.cast(node[0].dtype()), nullptr, nullptr, sum.cast(node[0].dtype())};
}

Lowered lowerEmbedLayerNormalization(const NodeContext& node) {
  const Term tokens = node[0].ofRank(2);
  const Term positions = node.optionalInput(8) ? node[8] : tokens.dim(1).iota();
  Term sum = node[2].gather(tokens).widened().plus(node[3].gather(positions));
  if (node.optionalInput(1)) sum = sum.plus(node[4].gather(node[1]));
  const Term y = layerNorm(sum, -1, node.real("epsilon", kTransformerEpsilon), node[5], node[6]);
  const Term lengths = node.optionalInput(7) ? node[7].equals(1).cast(DType::Int32).sum({1}, false)
                                             : tokens.filled(0, {tokens.dim(0)});
  return Values{y.cast(node[2].dtype()), lengths, sum.cast(node[2].dtype())};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"BatchNormalization", lowerBatchNormalization},
    {"GroupNormalization", lowerGroupNormalization},
    {"Hardmax", alongAxis<oneHotOfLargest>},
    {"InstanceNormalization", lowerInstanceNormalization},
    {"LRN", lowerLrn},
    {"LayerNormalization", lowerLayerNormalization},
    {"LogSoftmax", alongAxis<softmax<true>>},
    {"LpNormalization", lowerLpNormalization},
    {"MeanVarianceNormalization", lowerMeanVarianceNormalization},
    {"RMSNormalization", lowerRmsNormalization},
    // ONNX Runtime's own, though it is in the default domain.
    {"SimplifiedLayerNormalization", lowerRmsNormalization},
    {"Softmax", alongAxis<softmax<false>>},
    {"com.microsoft.EmbedLayerNormalization", lowerEmbedLayerNormalization},
    {"com.microsoft.SkipLayerNormalization", skipLayerNormalization<false>},
    {"com.microsoft.SkipSimplifiedLayerNormalization", skipLayerNormalization<true>},
});

}  // namespace

std::span<const Lowering> normalizationLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
