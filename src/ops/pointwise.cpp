#include "ops/pointwise.h"

#include "graph/trace.h"
#include "kernels/convert.h"
#include "kernels/copy.h"
#include "ops/checks.h"
#include "ops/string_cast.h"

namespace lanewise::ops {
namespace {

Dims broadcastAll(Inputs inputs) {
  Dims dims = inputs[0].dims;
  for (size_t index = 1; index < inputs.size(); ++index) dims = broadcast(dims, inputs[index].dims);
  return dims;
}

/// Each input, read as `readAs` or else as it is.
std::vector<Broadcast::Operand> operandsOf(Inputs inputs, std::optional<DType> readAs) {
  std::vector<Broadcast::Operand> operands;
  operands.reserve(inputs.size());
  for (const TensorInfo* input : inputs) {
    operands.push_back({Planner::input(operands.size()), input->shape(), input->dtype,
                        readAs.value_or(input->dtype)});
  }
  return operands;
}

Dim traceFunction(Function function, Dim a, Dim b) {
  switch (function) {
    case Function::Add: return a + b;
    case Function::Subtract: return a - b;
    case Function::Multiply: return a * b;
    case Function::Divide: return a / b;
    default: return {};
  }
}

/// Arithmetic on lists of dimensions.
void traceArithmetic(const ChainStep& step, Inputs inputs, TensorInfo& output) {
  if (!step.isBinary() || output.rank() > 1) return;
  if (inputs[0].symbolicElements.empty() && inputs[1].symbolicElements.empty()) return;
  const auto a = tracedElements(inputs[step.swapped ? 1 : 0]);
  const auto b = tracedElements(inputs[step.swapped ? 0 : 1]);
  if (a.empty() || b.empty()) return;
  for (size_t index = 0; index < output.size(); ++index) {
    output.symbolicElements.push_back(
        traceFunction(step.function, a[index % a.size()], b[index % b.size()]));
  }
}

void planStringComparison(Planner& plan, bool wanted) {
  commonType(plan.inputs);
  const Broadcast tiles(plan, operandsOf(plan.inputs, std::nullopt), plan.outputs[0].shape(),
                        false);
  plan.add(tiles.units(), [=](const Frame& frame, Range range) {
    tiles.run(frame, range, [&](const kernels::RowOperand* rows, Range elements) {
      const auto* a = static_cast<const StringHandle*>(rows[0].data);
      const auto* b = static_cast<const StringHandle*>(rows[1].data);
      bool* results = frame.at<bool>(Planner::output()) + elements.begin;
      for (size_t at = 0; at < elements.size(); ++at) {
        results[at] = (a[at].view() == b[at].view()) == wanted;
      }
    });
  });
}

}  // namespace

DType Pointwise::inferType(Inputs inputs) const {
  const DType dtype = promoted ? *promoted : commonType(inputs);
  for (const ChainStep& step : steps) {
    const FunctionTraits& function = traitsOf(step.function);
    if (!function.domain.holds(kindOf(dtype))) {
      fail(ErrorCode::TypeMismatch, function.name, " is not defined for ", dtype);
    }
  }
  const Function last = steps.back().function;
  if (last == Function::Abs && kindOf(dtype) == DTypeKind::Complex) {
    return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
  }
  return traitsOf(last).givesBool ? DType::Bool : dtype;
}

void Pointwise::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(broadcastAll(inputs));
  if (steps.size() == 1 && isInteger(outputs[0].dtype)) {
    traceArithmetic(steps[0], inputs, outputs[0]);
  }
}

void Pointwise::prepare(Planner& plan) const {
  const DType hub = hubOf(promoted.value_or(plan.inputs[0].dtype));
  if (hub == DType::String) return planStringComparison(plan, steps[0].function == Function::Equal);
  plan.add(
      chainStage(plan, steps, operandsOf(plan.inputs, hub), plan.output(), plan.outputs[0].dtype));
}

Stage chainStage(Planner& plan, const Chain& steps, std::span<const Broadcast::Operand> operands,
                 Slot output, DType outputType) {
  const DType hub = operands[0].readAs;
  Broadcast tiles(plan, operands, plan.outputs[0].shape(), true);
  const size_t units = tiles.units();
  auto run = [=, &steps, tiles = std::move(tiles)](const Frame& frame, Range range) {
    const auto compute = [&](const kernels::RowOperand* rows, Range elements, size_t count) {
      std::byte* target = frame.at(output) + elements.begin * sizeOf(outputType);
      std::byte* result = outputType == hub ? target : Broadcast::spareTile(frame);
      kernels::runChain(steps, hub, rows[0], rows + 1, result, elements.size(), count);
      if (result != target) kernels::convert(hub, result, outputType, target, elements.size());
    };
    // A single pass has nothing to keep in cache.
    tiles.run(frame, range, steps.size() == 1 && outputType == hub, compute);
  };
  return {units, std::move(run)};
}

DType Cast::inferType(Inputs inputs) const {
  const DType from = inputs[0].dtype;
  if ((from == DType::String) != (to == DType::String) && !isReal(from) && !isReal(to)) {
    fail(ErrorCode::Unsupported, "a cast from ", from, " to ", to, " is not supported");
  }
  return to;
}

void Cast::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(inputs[0].dims);
  if (to == DType::Int64 || to == DType::Int32) {
    outputs[0].symbolicElements = inputs[0].symbolicElements;
  }
}

void Cast::prepare(Planner& plan) const {
  const DType from = plan.inputs[0].dtype;
  if (from != to && to == DType::String) return planFormatting(plan);
  if (from != to && from == DType::String) return planParsing(plan);
  plan.add(plan.outputs[0].size(), [from, this](const Frame& frame, Range range) {
    kernels::convert(from, frame.inputs[0].data + range.begin * sizeOf(from), to,
                     frame.outputs[0].data + range.begin * sizeOf(to), range.size(), narrowing);
  });
}

DType Where::inferType(Inputs inputs) const {
  if (inputs[0].dtype != DType::Bool) {
    fail(ErrorCode::TypeMismatch, "expected a bool condition, got ", inputs[0].dtype);
  }
  return commonType(inputs, {1, 3});
}

void Where::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(broadcastAll(inputs));
}

void Where::prepare(Planner& plan) const {
  const size_t size = sizeOf(plan.outputs[0].dtype);
  const Broadcast tiles(plan, operandsOf(plan.inputs, std::nullopt), plan.outputs[0].shape(),
                        false);
  plan.add(tiles.units(), [=](const Frame& frame, Range range) {
    tiles.run(frame, range, [&](const kernels::RowOperand* rows, Range elements) {
      kernels::selectItems(static_cast<const bool*>(rows[0].data), rows[1].data, rows[2].data,
                           frame.outputs[0].data + elements.begin * size, elements.size(), size);
    });
  });
}

}  // namespace lanewise::ops
