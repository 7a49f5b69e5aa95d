#include "ops/epilogue.h"
#include "passes/match.h"
#include "passes/passes.h"

namespace lanewise::passes {
namespace {

using ops::Chain;
using ops::ChainStep;

/// The chain that ends in `value`, if another step can join it.
const Chain* openChain(const Value* value, const Value* result) {
  // Work that is fused is done for every element of the result, so a small value stays apart.
  if (value->uses != 1 || !value->producer || mayBeBroadcast(value->info, result->info))
    return nullptr;
  const Chain* chain = nullptr;
  if (const auto* fusing = value->producedBy<ops::FusingOperator>()) chain = &fusing->epilogue;
  if (const auto* pointwise = value->producedBy<ops::Pointwise>();
      pointwise && value->producer->inputs[0]->info.dtype == DType::Float32) {
    chain = &pointwise->steps;
  }
  return chain && chain->size() + 1 < ops::Broadcast::kMaxOperands ? chain : nullptr;
}

/// Adds `step` to the end of `chain`, whose operands are the last of `inputs`.
void append(Chain& chain, Values& inputs, ChainStep step, Value* operand, const Value* running) {
  // A scale and a shift by single numbers are one multiply-add.
  if (step.function == Function::Add && !chain.empty() &&
      chain.back().function == Function::Multiply) {
    // The scale may not be what gave the running value its rank.
    const size_t scaleRank = inputs.back()->info.rank();
    const bool addsNoAxes = scaleRank == 0 || scaleRank < running->info.rank();
    const auto scale = scalarBeside(inputs.back(), running);
    const auto shift = scalarBeside(operand, running);
    if (scale && shift && addsNoAxes) {
      chain.back() = {Function::Affine, *scale, *shift};
      inputs.pop_back();
      return;
    }
  }
  chain.push_back(step);
  if (operand) inputs.push_back(operand);
}

/// `node`, joined to the chain that computes its input `index`.
Value* fuse(Graph& graph, const Node& node, size_t index) {
  const Value* running = node.inputs[index];
  ChainStep step = *stepOf(node.outputs[0]);
  step.swapped =
      index == 1 && step.function != Function::Add && step.function != Function::Multiply;
  Value* operand = node.optionalInput(1 - index);
  Values inputs = running->producer->inputs;

  if (const auto* fusing = running->producedBy<ops::FusingOperator>()) {
    const auto longer = fusing->copy();
    append(longer->epilogue, inputs, step, operand, running);
    return graph.add(longer, std::move(inputs));
  }
  Chain longer = running->producedBy<ops::Pointwise>()->steps;
  append(longer, inputs, step, operand, running);
  return graph.add(make<ops::Pointwise>({longer}), std::move(inputs));
}

}  // namespace

void fuseChains(Graph& graph) {
  graph.rewriteValues([&](Node& node) -> Value* {
    if (!stepOf(node.outputs[0])) return nullptr;
    // An epilogue saves more than a longer chain does.
    for (const bool wantsEpilogue : {true, false}) {
      for (size_t index = 0; index < node.inputs.size(); ++index) {
        const Value* input = node.inputs[index];
        const bool isEpilogue = input->producedBy<ops::FusingOperator>() != nullptr;
        if (isEpilogue == wantsEpilogue && openChain(input, node.outputs[0]))
          return fuse(graph, node, index);
      }
    }
    return nullptr;
  });
}

}  // namespace lanewise::passes
