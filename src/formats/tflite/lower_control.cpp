// Calls to subgraphs, and resource variables. A variable's handle is its slot, as a constant.

#include "formats/tflite/lowerings.h"
#include "formats/tflite/tensors.h"
#include "ops/control.h"

namespace lanewise::tflite {
namespace {

// The variables pass through branches and loops as further results, behind the others.

Values withState(Values values, const Values& state) {
  values.append_range(state);
  return values;
}

Values takeState(Values values, Values& state) {
  std::ranges::copy(std::span(values).last(state.size()), state.begin());
  values.resize(values.size() - state.size());
  return values;
}

Values callExpecting(size_t count, const NodeContext& node, int64_t subgraph, Graph& graph,
                     const Values& inputs, Values& state) {
  Values outputs = node.scope.call(subgraph, graph, inputs, state);
  if (outputs.size() != count) {
    fail(ErrorCode::InvalidModel, "subgraph ", subgraph, " gives ", outputs.size(),
         " outputs, not ", count);
  }
  return outputs;
}

Lowered lowerIf(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_If());
  const auto branch = [&](int64_t subgraph) {
    return [&node, subgraph](Graph& body) {
      Values state = node.scope.state;
      const Values outputs =
          callExpecting(node.outputCount, node, subgraph, body, node.inputsFrom(1), state);
      return withState(outputs, state);
    };
  };
  return takeState(ops::addIf(node.graph, node.input(0), branch(options.then_subgraph()),
                              branch(options.else_subgraph())),
                   node.scope.state);
}

Lowered lowerWhile(const NodeContext& node) {
  const auto& options = node.require(node.op.options_as_While());
  const Values initial = node.inputsFrom(0);
  const auto withConstantHandles = [&](Values values) {
    for (size_t at = 0; at < initial.size(); ++at) {
      if (isResource(node.inputTensor(at))) values[at] = initial[at];
    }
    return values;
  };
  const auto goesOn = [&](Graph& graph, const Values& values, Values& state) {
    return callExpecting(1, node, options.condition_subgraph(), graph, values, state)[0];
  };
  const auto iterate = [&](Graph& body, Value* /*iteration*/, const Values& carried) {
    Values state = node.scope.state;
    const Values values = withConstantHandles(takeState(carried, state));
    const Values next =
        callExpecting(initial.size(), node, options.body_subgraph(), body, values, state);
    Value* condition = goesOn(body, next, state);
    return ops::LoopResults{condition, withState(next, state)};
  };
  Values& state = node.scope.state;
  Value* first = goesOn(node.graph, initial, state);
  const ops::LoopInputs inputs{.condition = first, .carried = withState(initial, state)};
  return withConstantHandles(takeState(ops::addLoop(node.graph, inputs, iterate), state));
}

Lowered lowerComposite(const NodeContext& node) {
  const auto& options = node.require(node.op.more_options_as_Composite());
  return node.scope.call(options.decomposition_subgraph(), node.graph, node.inputsFrom(0),
                         node.scope.state);
}

Lowered lowerVarHandle(const NodeContext& node) {
  return node.integers({node.scope.importer.variables.slotOf(node.op)});
}

size_t slotOf(const NodeContext& node) {
  const auto slot = node.constantIntegers(0, "a choice of variable");
  if (!isResource(node.inputTensor(0)) || slot.size() != 1) {
    fail(ErrorCode::InvalidModel, "input 0 is not a variable");
  }
  return checkedIndex(slot[0], node.scope.state.size(), "variable");
}

Lowered lowerAssignVariable(const NodeContext& node) {
  node.scope.assign(slotOf(node), node.input(1));
  return Values();
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ASSIGN_VARIABLE", lowerAssignVariable},
    // Its subgraph has run at load.
    {"CALL_ONCE", [](const NodeContext& /*node*/) -> Lowered { return Values(); }},
    {"IF", lowerIf},
    {"READ_VARIABLE",
     [](const NodeContext& node) -> Lowered { return node.scope.state[slotOf(node)]; }},
    {"STABLEHLO_COMPOSITE", lowerComposite},
    {"VAR_HANDLE", lowerVarHandle},
    {"WHILE", lowerWhile},
});

}  // namespace

std::span<const Lowering> controlLowerings() { return kLowerings; }

}  // namespace lanewise::tflite
