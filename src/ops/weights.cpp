#include "ops/weights.h"

#include <cmath>

#include "kernels/reduce.h"
#include "ops/checks.h"

namespace lanewise::ops {

void WeightLayout::pack(const float* source, float* packed, Range units) const {
  forEachRow(units, panels.count(), [&](size_t matrix, Range range) {
    const kernels::MatrixView view{.data = source + matrix * panels.depth * panels.columns,
                                   .rowStride = transposed ? 1 : panels.columns,
                                   .columnStride = transposed ? panels.depth : 1};
    kernels::packPanels(panels, view, packed + matrix * panels.floats(), range);
  });
}

bool areFinite(const float* values, size_t count) {
  // A NaN or an infinity always reaches the sum.
  float sum = 0;
  kernels::reduce(kernels::Reduction::Sum, DType::Float32, {1, count, 1}, values, &sum, {0, 1});
  return std::isfinite(sum);
}

DType WeightedOperator::commonUnpackedType(Inputs inputs) const {
  // Fusion only adds operands of the result's dtype, and packing follows a successful check.
  if (packed) return inputs[0].dtype;
  const DType dtype = commonType(inputs, {0, 2});
  if (inputs.size() > ownInputs() && commonType(inputs, {ownInputs(), inputs.size()}) != dtype) {
    fail(ErrorCode::TypeMismatch, "expected a bias of ", dtype, ", got ", inputs[ownInputs()]);
  }
  return dtype;
}

Slot WeightedOperator::packedWeights(Planner& plan) const {
  if (packed) return plan.input(1);
  const WeightLayout chosen = chooseLayout(plan.inputs);
  const Slot source = plan.inputAs(1, DType::Float32);
  const Slot target = plan.scratch(chosen.floats(), sizeof(float));
  plan.add(chosen.units(), [=](const Frame& frame, Range units) {
    chosen.pack(frame.at<float>(source), frame.at<float>(target), units);
  });
  return target;
}

}  // namespace lanewise::ops
