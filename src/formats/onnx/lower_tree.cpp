#include <map>

#include "base/error.h"
#include "formats/onnx/lowerings.h"
#include "formats/onnx/scores.h"
#include "ops/forest.h"

// The tree ensembles of ai.onnx.ml, which store their nodes and leaves as columns of a table.
namespace lanewise::onnx {
namespace {

using Forest = ops::ForestAttributes;
using Test = Forest::Test;

/// A list attribute of any type of number, which may also be given as a tensor.
class Column {
 public:
  Column(const NodeContext& node, std::string name) : name_(std::move(name)) {
    if (const auto tensor = tensorOf(node, {name_ + "_as_tensor", name_})) {
      values_ = TensorInfo(*tensor).numbers().value();
    }
  }

  const std::vector<double>& values() const { return values_; }
  size_t size() const { return values_.size(); }

  double operator[](size_t row) const {
    if (row >= size()) fail(ErrorCode::InvalidModel, name_, " has only ", size(), " entries");
    return values_[row];
  }
  /// For a column that may be left out.
  bool flag(size_t row) const { return size() > 0 && (*this)[row] != 0; }
  size_t index(size_t row, size_t limit = kMaxSize) const {
    const double value = (*this)[row];
    if (!(value >= 0 && value < limit)) {
      fail(ErrorCode::InvalidModel, "entry ", row, " of ", name_, " is not from 0 to below ",
           limit);
    }
    return static_cast<size_t>(value);
  }

 private:
  std::string name_;
  std::vector<double> values_;
};

/// The nodes, short of where they lead.
std::vector<Forest::Node> readBranches(const NodeContext& node, std::string_view thresholdsName) {
  const Column features(node, "nodes_featureids");
  const Column thresholds(node, std::string(thresholdsName));
  const Column passesMissing(node, "nodes_missing_value_tracks_true");
  std::vector<Forest::Node> nodes;
  for (size_t row = 0; row < features.size(); ++row) {
    nodes.push_back({.passesMissing = passesMissing.flag(row),
                     // A leaf's is meaningless, and may be negative.
                     .feature = features[row] < 0 ? kMaxSize : features.index(row),
                     .threshold = thresholds[row]});
  }
  return nodes;
}

Test testNamed(std::span<const std::string> names, size_t row) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"});
  const std::string_view name = row < names.size() ? names[row] : std::string_view();
  if (name == "LEAF") return Test::Leaf;
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    fail(ErrorCode::InvalidModel, "\"", name, "\" is not a mode of a node");
  return static_cast<Test>(found - kNames.begin());
}

/// The older form, in which a tree and a number within it name a node.
Forest readNamedNodes(const NodeContext& node, const std::string& votePrefix, size_t targets) {
  Forest forest{.nodes = readBranches(node, "nodes_values"), .targets = targets};
  const Column trees(node, "nodes_treeids");
  const Column numbers(node, "nodes_nodeids");
  std::map<std::pair<size_t, size_t>, size_t> rows;
  for (size_t row = 0; row < forest.nodes.size(); ++row) {
    if (row == 0 || trees[row] != trees[row - 1]) forest.roots.push_back(row);
    rows[{trees.index(row), numbers.index(row)}] = row;
  }
  const auto find = [&](const Column& treeColumn, const Column& numberColumn, size_t row) {
    const auto found = rows.find({treeColumn.index(row), numberColumn.index(row)});
    if (found == rows.end()) {
      fail(ErrorCode::InvalidModel, "tree ", treeColumn.index(row), " has no node ",
           numberColumn.index(row));
    }
    return found->second;
  };

  const Column voteTrees(node, votePrefix + "_treeids");
  const Column voteNodes(node, votePrefix + "_nodeids");
  const Column voteTargets(node, votePrefix + "_ids");
  const Column weights(node, votePrefix + "_weights");
  std::vector<std::vector<Forest::Vote>> votes(forest.nodes.size());
  for (size_t row = 0; row < voteTargets.size(); ++row) {
    votes[find(voteTrees, voteNodes, row)].push_back(
        {voteTargets.index(row, targets), weights[row]});
  }

  const Column ifTrue(node, "nodes_truenodeids");
  const Column ifFalse(node, "nodes_falsenodeids");
  for (size_t row = 0; row < forest.nodes.size(); ++row) {
    Forest::Node& own = forest.nodes[row];
    own.test = testNamed(stringsOf(node, "nodes_modes"), row);
    own.entries = {forest.votes.size(), forest.votes.size() + votes[row].size()};
    forest.votes.append_range(votes[row]);
    if (own.test == Test::Leaf) continue;
    own.ifTrue = find(trees, ifTrue, row);
    own.ifFalse = find(trees, ifFalse, row);
  }
  return forest;
}

Term scoresOf(const NodeContext& node, Forest forest) {
  const Term sums = featureRows(node).then(make<ops::Forest>(std::move(forest)));
  const auto base = tensorOf(node, {"base_values_as_tensor", "base_values"});
  return base ? sums.plus(node.term(node.graph.constant(*base)).slice(0, -sums.fixedDim(1))) : sums;
}

Lowered lowerTreeEnsembleRegressor(const NodeContext& node) {
  Forest forest = readNamedNodes(node, "target", toSize(countOf(node, "n_targets", 1)));
  if (node.find("aggregate_function")) {
    forest.aggregate =
        node.choice<Forest::Aggregate>("aggregate_function", {"AVERAGE", "SUM", "MIN", "MAX"});
  }
  return transformScores(node, scoresOf(node, std::move(forest))).cast(DType::Float32);
}

Lowered lowerTreeEnsembleClassifier(const NodeContext& node) {
  const Term labels = constantOf(node, {"classlabels_strings", "classlabels_int64s"});
  Forest forest = readNamedNodes(node, "class", labels.info().size());
  // Of two classes, exporters vote for only one: with probabilities, or with signed margins.
  const auto sharesTarget = [&](Forest::Vote vote) {
    return vote.target == forest.votes[0].target;
  };
  if (forest.targets == 2 && std::ranges::all_of(forest.votes, sharesTarget)) {
    forest.targets = 1;
    for (Forest::Vote& vote : forest.votes) vote.target = 0;
  }
  const bool areProbabilities =
      !std::ranges::contains(stringsOf(node, "post_transform"), "LOGISTIC") &&
      std::ranges::all_of(forest.votes, [](Forest::Vote vote) { return vote.weight >= 0; });
  return classify(node, scoresOf(node, std::move(forest)), labels, areProbabilities ? 1 : 0);
}

/// The newer form, in which branches and leaves each have a table.
Lowered lowerTreeEnsemble(const NodeContext& node) {
  Forest forest{.nodes = readBranches(node, "nodes_splits"),
                .members = Column(node, "membership_values").values(),
                .targets = toSize(countOf(node, "n_targets", 1))};
  if (node.find("aggregate_function")) {
    forest.aggregate =
        static_cast<Forest::Aggregate>(Column(node, "aggregate_function").index(0, 4));
  }
  const size_t branches = forest.nodes.size();
  const Column roots(node, "tree_roots");
  for (size_t row = 0; row < roots.size(); ++row)
    forest.roots.push_back(roots.index(row, branches));

  const Column targets(node, "leaf_targetids");
  const Column weights(node, "leaf_weights");
  for (size_t row = 0; row < targets.size(); ++row) {
    forest.nodes.push_back({.entries = {row, row + 1}});
    forest.votes.push_back({targets.index(row, forest.targets), weights[row]});
  }

  for (const auto& [side, next] :
       {std::pair("true", &Forest::Node::ifTrue), {"false", &Forest::Node::ifFalse}}) {
    const Column isLeaf(node, join({"nodes_", side, "leafs"}));
    const Column children(node, join({"nodes_", side, "nodeids"}));
    for (size_t row = 0; row < branches; ++row) {
      forest.nodes[row].*next = isLeaf.flag(row) ? branches + children.index(row, targets.size())
                                                 : children.index(row, branches);
    }
  }

  const Column tests(node, "nodes_modes");
  for (size_t row = 0, member = 0; row < branches; ++row) {
    Forest::Node& own = forest.nodes[row];
    own.test = static_cast<Test>(tests.index(row, std::to_underlying(Test::Leaf)));
    if (own.test != Test::Member) continue;
    // A NaN ends each set.
    own.entries.begin = member;
    while (member < forest.members.size() && !std::isnan(forest.members[member])) ++member;
    member = std::min(member + 1, forest.members.size());
    own.entries.end = member;
  }
  return transformScores(node, scoresOf(node, std::move(forest))).cast(node[0].dtype());
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ai.onnx.ml.TreeEnsemble", lowerTreeEnsemble},
    {"ai.onnx.ml.TreeEnsembleClassifier", lowerTreeEnsembleClassifier},
    {"ai.onnx.ml.TreeEnsembleRegressor", lowerTreeEnsembleRegressor},
});

}  // namespace

std::span<const Lowering> treeLowerings() { return kLowerings; }

}  // namespace lanewise::onnx
