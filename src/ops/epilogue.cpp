#include "ops/epilogue.h"

#include "kernels/copy.h"

namespace lanewise::ops {
namespace {

/// How much of the result goes through all the steps at once.
constexpr size_t kRunFloats = 1024;
/// Rows up to this long cost more to start than to compute.
constexpr size_t kShortRow = 128;

}  // namespace

void FusingOperator::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inferResult(inputs);
  for (size_t index = ownInputs(); index < inputs.size(); ++index) {
    dims = broadcast(dims, inputs[index].dims);
  }
  outputs[0].setDims(dims);
}

EpiloguePlan::EpiloguePlan(Planner& plan, const FusingOperator& op, Use use) {
  const DType hub = hubOf(plan.outputs[0].dtype);
  shape_ = toShape(op.inferResult(plan.inputs));
  target_ = plan.outputAs(hub);
  if (op.epilogue.empty()) return;

  std::vector<Broadcast::Operand> operands{{target_, shape_, hub, hub}};
  for (size_t index = op.ownInputs(); index < plan.inputs.size(); ++index) {
    operands.push_back({plan.inputAs(index, hub), plan.inputs[index].shape(), hub, hub});
  }
  // Symbolic shapes cannot rule out an operand that broadcasts the result to a larger shape.
  if (use == Use::Afterwards || shape_ != plan.outputs[0].shape()) {
    operands[0].slot = plan.scratch(elementCount(shape_), sizeOf(hub));
    plan.defer(chainStage(plan, op.epilogue, operands, target_, hub));
    target_ = operands[0].slot;
    return;
  }

  steps_ = op.epilogue;
  for (const Broadcast::Operand& given : std::span(operands).subspan(1)) {
    Operand& operand =
        operands_.emplace_back(given.slot, shape_, broadcastStrides(given.shape, shape_.size()));
    operand.repeats = operand.rowStrides.pop_back() == 0 && operand.rowShape.back() > 1;
    operand.rowShape.pop_back();
    kernels::collapseAxes(operand.rowShape, {&operand.rowStrides, 1}, 1);
  }
  if (use != Use::Apply) takeFinish(use == Use::AddFinishAndApply);
  for (Operand& operand : operands_) {
    const bool oneStride = operand.rowShape.size() == 1;
    operand.repeats |= shape_.back() == 1 && oneStride && operand.rowStrides[0] == 0;
    const size_t adjoining = operand.repeats ? 0 : shape_.back();
    operand.isTiled =
        !operand.repeats && operand.rowStrides == Strides{0} && shape_.back() <= kShortRow;
    rowsAdjoin_ &=
        operand.isTiled || (oneStride && std::cmp_equal(operand.rowStrides[0], adjoining));
  }
}

void EpiloguePlan::takeFinish(bool takesAddend) {
  const auto takeAddition = [&](size_t rowStride, std::optional<Slot>& taken) {
    if (steps_.empty() || steps_[0].function != Function::Add || operands_[0].repeats ||
        operands_[0].rowStrides != Strides{static_cast<ptrdiff_t>(rowStride)}) {
      return;
    }
    taken = operands_[0].slot;
    operands_.erase(operands_.begin());
    steps_ = steps_.subspan(1);
  };
  takeAddition(0, bias_);
  if (takesAddend && shape_.back() > 1) takeAddition(shape_.back(), addend_);
  if (steps_.empty()) return;
  if (steps_[0].function == Function::Relu) {
    bounds_.low = 0;
  } else if (steps_[0].function == Function::Clamp) {
    bounds_.low = static_cast<float>(steps_[0].alpha);
    bounds_.high = static_cast<float>(steps_[0].beta);
  } else {
    return;
  }
  steps_ = steps_.subspan(1);
}

kernels::Finish EpiloguePlan::finish(const Frame& frame, size_t firstColumn,
                                     size_t firstRow) const {
  kernels::Finish finish = bounds_;
  if (bias_) finish.bias = frame.at<float>(*bias_) + firstColumn;
  if (addend_) finish.addend = frame.at<float>(*addend_) + firstRow * shape_.back() + firstColumn;
  return finish;
}

void EpiloguePlan::apply(const Frame& frame, Range rows, Range columns) const {
  if (steps_.empty()) return;
  const size_t width = shape_.back();
  const bool joinsRows = rowsAdjoin_ && columns.size() == width;
  const size_t rowsAtOnce =
      joinsRows ? std::clamp(kRunFloats / width, size_t{1}, std::max(rows.size(), size_t{1})) : 1;
  // With room for a kernel to read a whole vector at the end.
  std::array<std::array<float, kRunFloats + 4>, Broadcast::kMaxOperands> tiles;
  std::array<kernels::RowOperand, Broadcast::kMaxOperands> operands;
  for (size_t row = rows.begin; row < rows.end; row += rowsAtOnce) {
    for (size_t index = 0; index < operands_.size(); ++index) {
      const Operand& operand = operands_[index];
      if (operand.isTiled && rowsAtOnce > 1) {
        if (row != rows.begin) continue;
        kernels::copyItems(frame.at(operand.slot), 0, reinterpret_cast<std::byte*>(&tiles[index]),
                           static_cast<ptrdiff_t>(width * sizeof(float)), rowsAtOnce,
                           width * sizeof(float));
        operands[index] = {&tiles[index]};
        continue;
      }
      const ptrdiff_t offset = kernels::offsetOf(row, operand.rowShape, operand.rowStrides);
      operands[index] = {
          frame.at<float>(operand.slot) + offset + (operand.repeats ? 0 : columns.begin),
          operand.repeats};
    }
    float* result = frame.at<float>(target_) + row * width + columns.begin;
    kernels::runChain(steps_, DType::Float32, {result}, operands.data(), result,
                      std::min(rowsAtOnce, rows.end - row) * columns.size());
  }
}

}  // namespace lanewise::ops
