#include "passes/fold_constants.h"

#include "base/load_budget.h"
#include "graph/evaluate.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

/// Enough for any widening cast, and for masks and tables. Larger fills are left to each run.
bool isWorthHolding(Inputs inputs, Outputs outputs) {
  constexpr uint64_t kFreeBytes = 1U << 20U;
  uint64_t allowed = kFreeBytes;
  uint64_t needed = 0;
  for (const TensorInfo* input : inputs)
    allowed += input && input->data ? uint64_t{8} * input->bytes() : 0;
  for (const TensorInfo& output : outputs) needed += output.bytes();
  return needed <= allowed && LoadBudget::canSpare(needed);
}

}  // namespace

Values evaluateConstants(Graph& graph, const Operator& op, const Values& inputs,
                         size_t outputCount) {
  if (std::ranges::any_of(inputs, [](Value* input) { return input && !input->isConstant(); }))
    return {};
  const auto arguments = infosOf(inputs);
  std::vector<TensorInfo> results(outputCount);
  inferOutputs(op, arguments, results);
  if (!canEvaluate(op, arguments, results) || !isWorthHolding(arguments, results)) return {};
  evaluate(op, arguments, results);
  Values constants;
  for (const TensorInfo& result : results) constants.push_back(graph.constant(result.tensor()));
  return constants;
}

Value* addFolded(Graph& graph, OperatorPtr op, Values inputs) {
  const Values folded = evaluateConstants(graph, *op, inputs, 1);
  return folded.empty() ? graph.add(std::move(op), std::move(inputs)) : folded[0];
}

void foldConstants(Graph& graph) {
  graph.rewrite([&](Node& node) {
    return evaluateConstants(graph, *node.op, node.inputs, node.outputs.size());
  });
}

}  // namespace lanewise::passes
