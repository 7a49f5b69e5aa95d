#include <bit>
#include <numbers>

#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"
#include "ops/random.h"

namespace lanewise::onnx {
namespace {

using enum Function;

Term uniform(const NodeContext& node, Term shape) {
  std::optional<uint64_t> seed;
  if (const Attribute* given = node.find("seed")) {
    seed = given->floats.empty() ? node.integer("seed") : std::bit_cast<int64_t>(node.real("seed"));
  }
  return shape.then(make<ops::Random>(seed));
}

Term uniformBetween(const NodeContext& node, Term shape) {
  const double low = node.real("low", 0);
  return uniform(node, shape).apply(Affine, node.real("high", 1) - low, low);
}

/// By the Box-Muller transform.
Term normal(const NodeContext& node, Term shape) {
  const std::vector<Term> draws = uniform(node, shape.list({2, shape})).split(0, 2);
  const Term radius = (draws[0].apply(Log) * -2).sqrt();
  return ((draws[1] * (2 * std::numbers::pi)).apply(Cos) * radius)
      .apply(Affine, node.real("scale", 1), node.real("mean", 0))
      .squeeze({0});
}

using Distribution = Term (*)(const NodeContext&, Term shape);

template <Distribution Draw>
Lowered ofShape(const NodeContext& node) {
  if (!node.find("shape")) failMissing("shape");
  return Draw(node, node.term(node.integers(integersOf(node, "shape"))))
      .cast(dtypeOf(node, "dtype", DType::Float32));
}

template <Distribution Draw>
Lowered likeInput(const NodeContext& node) {
  return Draw(node, node[0].shape()).cast(dtypeOf(node, "dtype", node[0].dtype()));
}

Term bernoulli(const NodeContext& node, Term shape) {
  return uniform(node, shape) < node[0].cast(DType::Float32);
}

Lowered lowerMultinomial(const NodeContext& node) {
  const Term logits = node[0].ofRank(2).cast(DType::Float64);
  const Term bounds = logits.softmax().then(make<ops::CumSum>({}), {logits.list({1})});
  const Term draws =
      uniform(node, logits.list({logits.dim(0), countOf(node, "sample_size", 1), 1}));
  return (draws.cast(DType::Float64) < bounds.unsqueeze({1}))
      .argMax(2, false)
      .cast(dtypeOf(node, "dtype", DType::Int32));
}

Lowered lowerDropout(const NodeContext& node) {
  const Term x = node[0];
  const Value* training = node.optionalInput(2);
  if (!training || training->info.numbers() == std::vector<double>{0}) {
    if (!node.wantsOutput(1)) return x;
    const Term one = node.term(node.graph.scalar(1, node.opset < 10 ? x.dtype() : DType::Bool));
    return Values{x, node.fill(one, x.shape())};
  }
  const Term wide = x.widened();
  const Term ratio = node[2].reshape({}).select(
      node.optionalInput(1) ? node[1].reshape({}).cast(wide.dtype()) : wide.like(0.5), 0);
  const Term kept = uniform(node, x.shape()).cast(wide.dtype()) >= ratio;
  return Values{kept.select(wide / (1 - ratio), 0).cast(x.dtype()), kept};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"Bernoulli", likeInput<bernoulli>},
    {"Dropout", lowerDropout},
    {"Multinomial", lowerMultinomial},
    {"RandomNormal", ofShape<normal>},
    {"RandomNormalLike", likeInput<normal>},
    {"RandomUniform", ofShape<uniformBetween>},
    {"RandomUniformLike", likeInput<uniformBetween>},
});

}  // namespace

std::span<const Lowering> randomLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
