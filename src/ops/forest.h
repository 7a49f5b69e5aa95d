#pragma once

#include <vector>

#include "graph/operator.h"

namespace lanewise::ops {

struct ForestAttributes {
  enum class Test : uint8_t {
    LessEqual,
    Less,
    GreaterEqual,
    Greater,
    Equal,
    NotEqual,
    Member,
    Leaf
  };
  enum class Aggregate : uint8_t { Average, Sum, Min, Max };

  struct Node {
    Test test = Test::Leaf;
    /// Whether a NaN passes.
    bool passesMissing = false;
    size_t feature = 0;
    double threshold = 0;
    size_t ifTrue = 0;
    size_t ifFalse = 0;
    /// A leaf's votes, or the members of a set.
    Range entries;
  };
  struct Vote {
    size_t target;
    double weight;
  };

  // Every index in these is in range.
  std::vector<size_t> roots;
  std::vector<Node> nodes;
  std::vector<Vote> votes;
  std::vector<double> members;
  size_t targets = 1;
  Aggregate aggregate = Aggregate::Sum;
};

/// Decision trees. For each row of features [rows, features], combines the votes of the leaves that
/// it reaches into float64 scores [rows, targets]. A target without votes scores zero.
struct Forest final : WithAttributes<ForestAttributes> {
  using WithAttributes::WithAttributes;
  OperatorTraits traits() const override { return {.name = "Forest"}; }
  DType inferType(Inputs inputs) const override;
  void infer(Inputs inputs, Outputs outputs) const override;
  void prepare(Planner& plan) const override;

 private:
  bool passes(const Node& node, double value) const;
  const Node& leafFor(size_t root, std::span<const double> features) const;
  void score(std::span<const double> features, std::span<double> scores) const;
};

}  // namespace lanewise::ops
