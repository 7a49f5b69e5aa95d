#include "graph/evaluate.h"

#include "base/error.h"
#include "base/load_budget.h"

namespace lanewise {
namespace {

bool allPresent(Inputs inputs, const auto& test) {
  return std::ranges::all_of(inputs,
                             [&](const TensorInfo* input) { return !input || test(*input); });
}

/// Refuses a move that leaves per-axis scales with the wrong elements.
void checkQuantizedAxis(const TensorInfo& output) {
  const auto axis = quantizedAxis(output.annotations);
  if (axis && (*axis >= output.rank() ||
               output.dims[*axis].conflictsWith(output.annotations->quantization->scales.size()))) {
    fail(ErrorCode::Unsupported, "the result ", output,
         " cannot keep its per-axis quantisation; dequantize first");
  }
}

/// What a plan costs beside the bytes that it writes, as the bytes that take as long to write.
uint64_t workOf(const Operator& op, Inputs inputs, const Plan& plan) {
  auto work = static_cast<uint64_t>(plan.flops / LoadBudget::kOperationsPerByte);
  // A move reads no more than it writes.
  if (op.traits().movedInputs > 0) return work;
  for (const TensorInfo* input : inputs) work += input && input->data ? input->bytes() : 0;
  return op.traits().readsOnlyShapes ? 0 : work;
}

}  // namespace

void inferOutputs(const Operator& op, Inputs inputs, Outputs outputs) {
  const OperatorTraits traits = op.traits();
  if (traits.isDynamic) {
    std::ranges::fill(outputs, TensorInfo());
    return op.infer(inputs, outputs);
  }
  for (const TensorInfo* input : inputs) {
    if (input && input->isSequence)
      fail(ErrorCode::TypeMismatch, "expected a tensor, got ", *input);
  }
  const DType dtype = op.inferType(inputs);
  const bool keepsAnnotations = traits.movedInputs > 0;
  for (TensorInfo& output : outputs) {
    output.dtype = dtype;
    output.ranked = false;
    output.dims = {};
    output.annotations = keepsAnnotations ? inputs[0].annotations : nullptr;
    output.setStorage(nullptr);
    output.symbolicElements.clear();
  }
  if (!allPresent(inputs, [](const TensorInfo& input) { return input.ranked; })) return;
  op.infer(inputs, outputs);
  for (const TensorInfo& output : outputs) {
    for (const Dim dim : output.dims) {
      if (dim.isNumber()) checkedDimension(dim.number());
    }
    if (output.ranked) checkQuantizedAxis(output);
  }
}

bool canPlan(const Operator& op, Inputs inputs, Outputs outputs) {
  const OperatorTraits traits = op.traits();
  if (traits.isDynamic) return false;
  for (size_t index = traits.parameters.begin; index < traits.parameters.end; ++index) {
    if (const TensorInfo* input = inputs.optional(index); input && !input->data) return false;
  }
  return allPresent(inputs, [](const TensorInfo& input) { return input.isConcrete(); }) &&
         std::ranges::all_of(outputs, &TensorInfo::isConcrete);
}

Plan makePlan(const Operator& op, Inputs inputs, Outputs outputs) {
  Planner planner(inputs, outputs);
  if (std::ranges::any_of(outputs, &TensorInfo::size)) op.prepare(planner);
  return std::move(planner).finish();
}

bool canEvaluate(const Operator& op, Inputs inputs, Outputs outputs) {
  if (op.traits().isRandom) return false;
  return (op.traits().readsOnlyShapes ||
          allPresent(inputs, [](const TensorInfo& input) { return input.data != nullptr; })) &&
         canPlan(op, inputs, outputs);
}

void requireConcrete(Outputs outputs) {
  if (!std::ranges::all_of(outputs, &TensorInfo::isConcrete)) {
    fail(ErrorCode::LimitExceeded, "a dimension of the result ", outputs, " overflows");
  }
}

void evaluate(const Operator& op, Inputs inputs, Outputs outputs) {
  requireConcrete(outputs);
  if (op.traits().isView) {
    outputs[0].data = inputs[0].data;
    outputs[0].storage = inputs[0].storage;
    return;
  }
  for (TensorInfo& output : outputs)
    output.setStorage(Storage::allocate(output.dtype, output.size()));
  const Plan plan = makePlan(op, inputs, outputs);
  LoadBudget::spend(workOf(op, inputs, plan));
  const Buffer memory = plan.memoryBytes() > 0 ? Buffer(plan.memoryBytes()) : Buffer();
  plan.run(inputs, outputs, memory.data());
}

void propagate(const Operator& op, Inputs inputs, Outputs outputs) {
  inferOutputs(op, inputs, outputs);
  const auto isSmall = [](const TensorInfo& info) { return info.size() <= kMaxPropagatedElements; };
  if (canEvaluate(op, inputs, outputs) &&
      (op.traits().isView || std::ranges::all_of(outputs, isSmall))) {
    evaluate(op, inputs, outputs);
  }
}

}  // namespace lanewise
