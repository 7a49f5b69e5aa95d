#include "base/error.h"
#include "formats/onnx/attributes.h"
#include "formats/onnx/lowerings.h"

// Losses and optimisers.
namespace lanewise::onnx {
namespace {

using enum Function;

Term negativeLogLikelihood(const NodeContext& node, Term logProbabilities) {
  Term labels = node[1].cast(DType::Int64);
  Term counts = labels.equals(labels);
  if (node.find("ignore_index")) {
    counts = !labels.equals(labels.list({node.integer("ignore_index")}));
    labels = counts.select(labels, 0);
  }
  const Term picked = logProbabilities.gatherElements(labels.unsqueeze({1}), 1).squeeze({1});
  const Term weights =
      counts.select(node.optionalInput(2) ? node[2].widened().gather(labels) : picked.like(1), 0);
  const Term losses = counts.select(-picked * weights, 0);
  const auto total = [](Term x) { return x.reshape({-1}).sum({0}, false); };
  switch (node.choiceIndex("reduction", {"mean", "sum", "none"})) {
    case 0: return total(losses) / total(weights);
    case 1: return total(losses);
    default: return losses;
  }
}

Lowered lowerNegativeLogLikelihoodLoss(const NodeContext& node) {
  return negativeLogLikelihood(node, node[0].widened()).cast(node[0].dtype());
}

Lowered lowerSoftmaxCrossEntropyLoss(const NodeContext& node) {
  const Term logProbabilities = node[0].widened().softmax(1, true);
  return Values{negativeLogLikelihood(node, logProbabilities).cast(node[0].dtype()),
                logProbabilities.cast(node[0].dtype())};
}

/// One tensor's share of an optimiser's step.
struct Step {
  Term rate;
  Term count;
  Term x;
  /// With the weight decay in it.
  Term gradient;
  std::vector<Term> state;
};

/// The inputs are the rate, the count of steps, then all the tensors, all their gradients, and so
/// on for each kind of state. `update` gives one tensor and its new state, and the outputs are
/// arranged likewise.
Lowered optimize(const NodeContext& node, size_t states,
                 Values (*update)(const NodeContext&, const Step&)) {
  const size_t inputs = node.variadicInputs().size();
  const size_t tensors = inputs < 2 ? 0 : (inputs - 2) / (2 + states);
  if (tensors == 0 || inputs != 2 + tensors * (2 + states)) {
    fail(ErrorCode::InvalidModel, "expected ", 2 + states, " inputs for each tensor, after two");
  }
  Values outputs(tensors * (1 + states));
  for (size_t tensor = 0; tensor < tensors; ++tensor) {
    const auto input = [&](size_t kind) { return node[2 + kind * tensors + tensor]; };
    const Term x = input(0);
    Step step{.rate = node[0].cast(x.dtype()),
              .count = node[1].cast(x.dtype()),
              .x = x,
              .gradient = x * node.real("norm_coefficient", 0) + input(1)};
    while (step.state.size() < states) step.state.push_back(input(2 + step.state.size()));
    const Values results = update(node, step);
    for (size_t kind = 0; kind <= states; ++kind) outputs[kind * tensors + tensor] = results[kind];
  }
  return outputs;
}

Values adagrad(const NodeContext& node, const Step& step) {
  const Term rate = step.rate / (step.count * node.real("decay_factor", 0) + 1);
  const Term squares = step.state[0] + step.gradient.square();
  return {step.x - rate * step.gradient / (squares.sqrt() + node.real("epsilon", 1e-6F)), squares};
}

Values adam(const NodeContext& node, const Step& step) {
  const double alpha = node.real("alpha", 0.9F);
  const double beta = node.real("beta", 0.999F);
  const Term mean = step.state[0] * alpha + step.gradient * (1 - alpha);
  const Term squares = step.state[1] * beta + step.gradient.square() * (1 - beta);
  const auto settled = [&](double decay) {
    return 1 - step.x.like(decay).combine(Power, step.count);
  };
  const Term rate = step.rate * (step.count > 0).select(settled(beta).sqrt() / settled(alpha), 1);
  const Term moved = step.x - rate * mean / (squares.sqrt() + node.real("epsilon", 1e-6F));
  return {moved * (1 - node.real("norm_coefficient_post", 0)), mean, squares};
}

Values momentum(const NodeContext& node, const Step& step) {
  const double alpha = node.real("alpha");
  const Term beta = (step.count > 0).select(step.x.like(node.real("beta")), 1);
  const Term velocity = step.state[0] * alpha + step.gradient * beta;
  const bool looksAhead = node.choice<bool>("mode", {"standard", "nesterov"});
  return {step.x - step.rate * (looksAhead ? step.gradient + velocity * alpha : velocity),
          velocity};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"NegativeLogLikelihoodLoss", lowerNegativeLogLikelihoodLoss},
    {"SoftmaxCrossEntropyLoss", lowerSoftmaxCrossEntropyLoss},
    {"ai.onnx.preview.training.Adagrad",
     [](const NodeContext& node) { return optimize(node, 1, adagrad); }},
    {"ai.onnx.preview.training.Adam",
     [](const NodeContext& node) { return optimize(node, 2, adam); }},
    {"ai.onnx.preview.training.Momentum",
     [](const NodeContext& node) { return optimize(node, 1, momentum); }},
});

}  // namespace

std::span<const Lowering> trainingLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
