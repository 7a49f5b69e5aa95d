#include "ops/control.h"

#include "graph/dynamic.h"
#include "ops/checks.h"
#include "ops/sequence.h"

namespace lanewise::ops {
namespace {

bool isTrue(const TensorInfo& condition) {
  requireOneElement(condition);
  if (requireTensor(condition).dtype() != DType::Bool) {
    fail(ErrorCode::TypeMismatch, "expected a condition of bool, got ", condition);
  }
  return *condition.data != std::byte{0};
}

/// An operator whose outputs were inferred when its subgraphs were built.
struct ControlFlow : DynamicOperator {
  void infer(Inputs /*inputs*/, Outputs outputs) const final {
    std::ranges::copy(inferred, outputs.begin());
  }

  std::vector<TensorInfo> inferred;
};

/// Inputs: the condition, and the captures.
struct If final : ControlFlow {
  OperatorTraits traits() const override { return dynamicTraits("If"); }

  void run(Inputs inputs, Outputs outputs, SubgraphRunner& runner) const override {
    if (runner.callCount() == 0) return runner.call(isTrue(inputs[0]) ? 0 : 1, {});
    std::ranges::move(runner.results(), outputs.begin());
  }
};

/// Inputs: the most trips, the condition, the carried values and the captures. The body takes the
/// iteration and the carried values, and gives the condition, the carried and the collected values.
struct Loop final : ControlFlow {
  OperatorTraits traits() const override { return dynamicTraits("Loop"); }

  void run(Inputs inputs, Outputs outputs, SubgraphRunner& runner) const override {
    const int64_t iteration = runner.callCount();
    std::vector<TensorInfo> initial;
    for (size_t index = 0; iteration == 0 && index <= carriedCount; ++index) {
      initial.push_back(inputs[1 + index]);
    }
    // The condition, and then the carried values.
    const Outputs state = iteration == 0 ? Outputs(initial) : runner.results();

    for (size_t index = carriedCount; index < outputs.size(); ++index) {
      if (iteration == 0) {
        outputs[index].items = std::make_shared<std::vector<Tensor>>();
      } else {
        outputs[index].items->push_back(requireTensor(state[1 + index]));
      }
    }
    if (isTrue(state[0]) && iteration < tripLimit(inputs[0])) {
      state[0] = TensorInfo(Tensor::copyOf(DType::Int64, {}, &iteration));
      return runner.call(0, state.first(1 + carriedCount));
    }
    std::ranges::move(state.subspan(1, carriedCount), outputs.begin());
  }

  size_t carriedCount = 0;

 private:
  static int64_t tripLimit(const TensorInfo& limit) {
    requireTensor(limit);
    requireOneElement(limit);
    return limit.integers().value().front();
  }
};

Values addControlFlow(Graph& graph, std::unique_ptr<ControlFlow> op, Values inputs) {
  for (const auto& subgraph : op->subgraphs) {
    if (subgraph->failure) continue;
    const Values& captures = subgraph->graph.captures();
    subgraph->captures = {inputs.size(), inputs.size() + captures.size()};
    inputs.append_range(captures);
  }
  const size_t outputCount = op->inferred.size();
  return outputCount == 0 ? Values() : graph.add(std::move(op), std::move(inputs), outputCount);
}

void requireSameCount(size_t count, size_t other) {
  if (count != other) {
    fail(ErrorCode::InvalidModel, "a subgraph gives ", other, " values where ", count, " are due");
  }
}

/// Widens what a body assumes of a carried value to cover `next`. Returns whether it had to.
bool widen(TensorInfo& assumed, const TensorInfo& next) {
  const TensorInfo before = std::exchange(assumed, eitherOf(assumed, next));
  const auto agree = [](Dim a, Dim b) { return a.isUnknown() || a == b; };
  return before.isVacant != assumed.isVacant || before.ranked != assumed.ranked ||
         !std::ranges::equal(before.dims, assumed.dims, agree);
}

/// Of a sequence with one such value from each iteration. Symbols may differ between those.
TensorInfo collectionOf(const Value* value) {
  TensorInfo sequence = outlineOf(value->info);
  if (std::exchange(sequence.isSequence, true)) {
    fail(ErrorCode::Unsupported, "a loop cannot collect sequences");
  }
  for (Dim& dim : sequence.dims) dim = dim.isNumber() ? dim : Dim();
  return sequence;
}

}  // namespace

Values addIf(Graph& graph, Value* condition, const BranchBuilder& whenTrue,
             const BranchBuilder& whenFalse) {
  if (condition->isConstant()) return (isTrue(condition->info) ? whenTrue : whenFalse)(graph);

  auto op = std::make_unique<If>();
  std::vector<Values> results;
  for (const BranchBuilder* build : {&whenTrue, &whenFalse}) {
    Subgraph& branch = *op->subgraphs.emplace_back(std::make_unique<Subgraph>(graph.nested()));
    branch.attempt([&] {
      for (Value* result : results.emplace_back((*build)(branch.graph))) {
        branch.graph.addOutput({.value = result});
      }
    });
  }
  if (results.empty()) throw Error(op->subgraphs[0]->failure.value());
  requireSameCount(results.front().size(), results.back().size());
  for (size_t index = 0; index < results.front().size(); ++index) {
    op->inferred.push_back(eitherOf(results.front()[index]->info, results.back()[index]->info));
  }
  return addControlFlow(graph, std::move(op), {condition});
}

Values addLoop(Graph& graph, const LoopInputs& inputs, const LoopBuilder& buildBody) {
  const auto orTrue = [&](Value* flag) { return flag ? flag : graph.scalar(1, DType::Bool); };
  constexpr int64_t kEndless = INT64_MAX;
  Value* maxTrips = inputs.maxTrips ? inputs.maxTrips : graph.integers({&kEndless, 1});

  auto op = std::make_unique<Loop>();
  op->carriedCount = inputs.carried.size();
  for (const Value* value : inputs.carried) op->inferred.push_back(outlineOf(value->info));
  // The body is built for the first iteration's shapes, and again until it keeps what it assumes.
  for (bool widened = true; widened;) {
    op->subgraphs.clear();
    Graph& body = op->subgraphs.emplace_back(std::make_unique<Subgraph>(graph.nested()))->graph;
    Value* iteration = body.addInput({.declaredShape = std::vector<DeclaredDim>()}, DType::Int64);
    Values carried;
    for (const TensorInfo& assumed : op->inferred) carried.push_back(body.addInput(assumed));
    const LoopResults results = buildBody(body, iteration, carried);
    requireSameCount(carried.size(), results.carried.size());

    widened = false;
    body.addOutput({.value = orTrue(results.condition)});
    for (size_t index = 0; index < carried.size(); ++index) {
      body.addOutput({.value = results.carried[index]});
      widened |= widen(op->inferred[index], results.carried[index]->info);
    }
    if (widened) continue;
    for (Value* value : results.collected) {
      body.addOutput({.value = value});
      op->inferred.push_back(collectionOf(value));
    }
  }
  Values arguments{maxTrips, orTrue(inputs.condition)};
  arguments.append_range(inputs.carried);
  return addControlFlow(graph, std::move(op), std::move(arguments));
}

Value* stackCollected(Graph& graph, Value* sequence, int64_t axis) {
  Shape itemShape;
  for (const Dim dim : sequence->info.dims) itemShape.push_back(dim.isNumber() ? toSize(dim) : 0);
  return graph.add(joinSequence({axis, true, itemShape}), {sequence});
}

}  // namespace lanewise::ops
