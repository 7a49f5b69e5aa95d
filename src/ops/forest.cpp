#include "ops/forest.h"

#include <cmath>

#include "ops/checks.h"

namespace lanewise::ops {

DType Forest::inferType(Inputs inputs) const {
  requireReal(inputs[0].dtype);
  return DType::Float64;
}

void Forest::infer(Inputs inputs, Outputs outputs) const {
  if (inputs[0].rank() != 2) fail(ErrorCode::ShapeMismatch, "expected a matrix, got ", inputs[0]);
  outputs[0].setDims({inputs[0].dims[0], targets});
}

bool Forest::passes(const Node& node, double value) const {
  if (node.passesMissing && std::isnan(value)) return true;
  switch (node.test) {
    case Test::LessEqual: return value <= node.threshold;
    case Test::Less: return value < node.threshold;
    case Test::GreaterEqual: return value >= node.threshold;
    case Test::Greater: return value > node.threshold;
    case Test::Equal: return value == node.threshold;
    case Test::NotEqual: return value != node.threshold;
    default:
      return std::ranges::contains(
          std::span(members).subspan(node.entries.begin, node.entries.size()), value);
  }
}

const Forest::Node& Forest::leafFor(size_t root, std::span<const double> features) const {
  const Node* node = &nodes[root];
  for (size_t depth = 0; node->test != Test::Leaf; ++depth) {
    if (depth == nodes.size()) fail(ErrorCode::InvalidModel, "a tree has a cycle");
    if (node->feature >= features.size()) {
      fail(ErrorCode::ShapeMismatch, "a tree reads feature ", node->feature, " of ",
           features.size());
    }
    node = &nodes[passes(*node, features[node->feature]) ? node->ifTrue : node->ifFalse];
  }
  return *node;
}

void Forest::score(std::span<const double> features, std::span<double> scores) const {
  const bool adds = aggregate <= Aggregate::Sum;
  // fmin and fmax pass over NaN, so it stands for no vote yet.
  std::ranges::fill(scores, adds ? 0 : NAN);
  for (const size_t root : roots) {
    const Range cast = leafFor(root, features).entries;
    for (const auto [target, weight] : std::span(votes).subspan(cast.begin, cast.size())) {
      double& total = scores[target];
      total = adds                          ? total + weight
              : aggregate == Aggregate::Min ? std::fmin(total, weight)
                                            : std::fmax(total, weight);
    }
  }
  for (double& total : scores) {
    if (aggregate == Aggregate::Average) total /= static_cast<double>(roots.size());
    if (!adds && std::isnan(total)) total = 0;
  }
}

void Forest::prepare(Planner& plan) const {
  const Shape shape = plan.inputs[0].shape();
  const Slot features = plan.inputAs(0, DType::Float64);
  plan.add(shape[0], [=, this](const Frame& frame, Range rows) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      score({frame.at<double>(features) + row * shape[1], shape[1]},
            {frame.at<double>(Planner::output()) + row * targets, targets});
    }
  });
}

}  // namespace lanewise::ops
