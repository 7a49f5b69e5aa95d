#include "ops/determinant.h"

#include <cmath>

#include "base/load_budget.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

/// By Gaussian elimination with partial pivoting, in place.
double eliminate(double* matrix, size_t order) {
  double determinant = 1;
  for (size_t column = 0; column < order; ++column) {
    double* const end = matrix + order * order;
    double* top = matrix + column * order;
    double* pivot = top;
    for (double* row = top; row < end; row += order) {
      if (std::abs(row[column]) > std::abs(pivot[column])) pivot = row;
    }
    if (pivot[column] == 0) return 0;
    determinant *= pivot == top ? pivot[column] : -pivot[column];
    if (pivot != top) std::swap_ranges(top, top + order, pivot);
    for (double* row = top + order; row < end; row += order) {
      const double factor = row[column] / top[column];
      for (size_t at = column; at < order; ++at) row[at] -= factor * top[at];
    }
  }
  return determinant;
}

}  // namespace

DType Determinant::inferType(Inputs inputs) const { return requireFloat(inputs[0].dtype); }

void Determinant::infer(Inputs inputs, Outputs outputs) const {
  const Dims& dims = inputs[0].dims;
  if (dims.size() < 2 || dims.back().conflictsWith(dims[dims.size() - 2])) {
    fail(ErrorCode::ShapeMismatch, "expected square matrices, got ", dims);
  }
  outputs[0].setDims(dims.slice(0, dims.size() - 2));
}

void Determinant::prepare(Planner& plan) const {
  const size_t order = plan.inputs[0].shape().back();
  LoadBudget::spendOperations(plan.inputs[0].size(), order);
  const Slot input = plan.inputAs(0, DType::Float64);
  const Slot output = plan.outputAs(DType::Float64);
  plan.reserveWorkspace(checkedMultiply(order, order, sizeof(double)));
  plan.add(plan.outputs[0].size(), [=](const Frame& frame, Range matrices) {
    auto* copy = reinterpret_cast<double*>(frame.workspace);
    for (size_t index = matrices.begin; index < matrices.end; ++index) {
      std::copy_n(frame.at<double>(input) + index * order * order, order * order, copy);
      frame.at<double>(output)[index] = eliminate(copy, order);
    }
  });
}

}  // namespace lanewise::ops
