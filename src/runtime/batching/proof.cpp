#include "runtime/batching/proof.h"

#include <unordered_map>

#include "graph/dynamic.h"
#include "ops/quantize.h"
#include "runtime/batching/step.h"

namespace lanewise::batching {
namespace {

using Facts = std::vector<const Fact*>;

Fact sameInBoth(const TensorInfo& info) { return {.one = info, .many = info, .isSame = true}; }

Fact factOf(const Sample& sample, size_t count) {
  const TensorInfo given(
      Tensor(sample.tensor.dtype(), sample.tensor.shape(), nullptr, sample.tensor.storage()));
  if (!sample.axis) return sameInBoth(given);
  const size_t axis = resolveAxis(*sample.axis, given.rank());
  Fact fact{.one = given, .rows = RowLayout{axis}};
  fact.one.setStorage(nullptr);
  fact.many = fact.one;
  fact.one.dims[axis] = 1;
  fact.many.dims[axis] = count;
  return fact;
}

Share shareOf(const Fact* fact) {
  if (isPerRequest(fact)) return {Share::Kind::Item};
  if (!fact || fact->isSame) return {};
  if (!fact->rows || turnSize(*fact, *fact->rows) != fact->one.size()) {
    fail(ErrorCode::Unsupported, "it quantises dynamically, on rows that are interleaved");
  }
  return {Share::Kind::Slice, fact->rows->axis};
}

/// Carries facts through the nodes of one graph.
class Walk {
 public:
  Walk(const Graph& graph, std::vector<Fact> inputs, size_t count) : count_(count) {
    for (size_t index = 0; index < inputs.size(); ++index) {
      facts_.emplace(graph.inputs()[index].value, std::move(inputs[index]));
    }
    for (const Node& node : graph.nodes()) {
      withContext([&] { return node.label(); }, [&] { visit(node); });
    }
    for (const Port& output : graph.outputs()) outputs.push_back(*find(output.value));
  }

  std::vector<Fact> outputs;
  std::vector<Division> divisions;

 private:
  const Fact* find(const Value* value) {
    if (!value) return nullptr;
    if (!facts_.contains(value)) facts_.emplace(value, sameInBoth(value->info));
    return &facts_[value];
  }

  void visit(const Node& node) {
    Facts inputs;
    for (const Value* input : node.inputs) inputs.push_back(find(input));
    std::vector<Fact> results =
        node.op->traits().isDynamic ? branch(node, inputs) : proveStep(node, inputs, count_);
    if (std::ranges::any_of(inputs, isPerRequest) || results[0].isPerRequest) {
      divide(node, inputs, results);
    }
    for (size_t index = 0; index < results.size(); ++index) {
      facts_.emplace(node.outputs[index], std::move(results[index]));
    }
  }

  /// Follows an If into the branch that both runs take.
  std::vector<Fact> branch(const Node& node, const Facts& inputs) const {
    if (node.op->traits().name != "If") {
      fail(ErrorCode::Unsupported, "rows are not traced through loops, sequences or optionals");
    }
    const Fact& condition = *inputs[0];
    if (!condition.isSame || !condition.one.data || condition.one.size() != 1) {
      fail(ErrorCode::Unsupported, "its condition may depend on the rows");
    }
    const bool isTrue = *condition.one.data != std::byte{0};
    const auto& [graph, captures, failure] = *node.as<DynamicOperator>()->subgraphs[isTrue ? 0 : 1];
    if (failure) throw Error(*failure);

    std::vector<Fact> arguments;
    for (size_t index = captures.begin; index < captures.end; ++index) {
      arguments.push_back(*inputs[index]);
    }
    Walk inner(graph, std::move(arguments), count_);
    if (!inner.divisions.empty() || std::ranges::any_of(inputs, isPerRequest)) {
      fail(ErrorCode::Unsupported, "it quantises dynamically inside a branch");
    }
    return std::move(inner.outputs);
  }

  void divide(const Node& node, const Facts& inputs, const std::vector<Fact>& results) {
    if (node.op->traits().readsOnlyShapes) {
      fail(ErrorCode::Unsupported, "it reads the shape of a dynamic scale");
    }
    Division& division = divisions.emplace_back(&node);
    for (const Fact* input : inputs) division.inputs.push_back(shareOf(input));
    for (const Fact& result : results) division.outputs.push_back(shareOf(&result));
  }

  const size_t count_;
  std::unordered_map<const Value*, Fact> facts_;
};

std::optional<size_t> axisOf(const Port& output, const Fact& fact) {
  if (fact.isSame && !fact.isPerRequest) return std::nullopt;
  if (!fact.rows || fact.one.dims[fact.rows->axis] != fact.rows->run) {
    fail(ErrorCode::Unsupported, "output \"", output.name,
         "\" does not hold the rows one after another");
  }
  return fact.rows->axis;
}

}  // namespace

Proof prove(const Graph& graph, std::span<const Sample> samples, size_t count) {
  std::vector<Fact> inputs;
  for (const Sample& sample : samples) inputs.push_back(factOf(sample, count));
  Walk walk(graph, std::move(inputs), count);
  Proof proof{.divisions = std::move(walk.divisions)};
  for (size_t index = 0; index < walk.outputs.size(); ++index) {
    proof.outputAxes.push_back(axisOf(graph.outputs()[index], walk.outputs[index]));
  }
  return proof;
}

bool quantizesDynamically(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const Node& node) {
    const auto* op = node.as<DynamicOperator>();
    if (!op) return node.as<ops::FitQuantization>() != nullptr;
    return std::ranges::any_of(
        op->subgraphs, [](const auto& subgraph) { return quantizesDynamically(subgraph->graph); });
  });
}

}  // namespace lanewise::batching
