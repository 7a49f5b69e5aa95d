#include "ops/normalize.h"

#include "kernels/normalize.h"
#include "ops/checks.h"

namespace lanewise::ops {

DType Softmax::inferType(Inputs inputs) const { return requireFloat(inputs[0].dtype); }

void Softmax::infer(Inputs inputs, Outputs outputs) const {
  resolveAxis(axis, inputs[0].rank());
  outputs[0].setDims(inputs[0].dims);
}

void Softmax::prepare(Planner& plan) const {
  const TensorInfo& x = plan.inputs[0];
  const DType hub = hubOf(x.dtype);
  const AxisSplit shape = splitAt(x.shape(), resolveAxis(axis, x.rank()));
  const Slot input = plan.inputAs(0, hub);
  const Slot output = plan.outputAs(hub);
  plan.add(shape.outer * shape.inner, [=, this](const Frame& frame, Range units) {
    kernels::softmax(logarithm, hub, shape, frame.at(input), frame.at(output), units);
  });
}

DType LayerNorm::inferType(Inputs inputs) const { return requireFloat(inputs[0].dtype); }

Dims LayerNorm::inferResult(Inputs inputs) const {
  resolveAxis(firstAxis, inputs[0].rank());
  return inputs[0].dims;
}

void LayerNorm::prepare(Planner& plan) const {
  const TensorInfo& x = plan.inputs[0];
  const DType hub = hubOf(x.dtype);
  const AxisSplit shape = splitAt(x.shape(), resolveAxis(firstAxis, x.rank()));
  const size_t length = shape.length * shape.inner;
  const EpiloguePlan after(plan, *this, EpiloguePlan::Use::Apply);
  const size_t epilogueRows = length / after.shape().back();
  const Slot input = plan.inputAs(0, hub);
  plan.add(shape.outer, [=, this](const Frame& frame, Range rows) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      kernels::standardize(epsilon, hub, length, frame.at(input), frame.at(after.target()),
                           {row, row + 1});
      after.apply(frame, {row * epilogueRows, (row + 1) * epilogueRows});
    }
  });
}

}  // namespace lanewise::ops
