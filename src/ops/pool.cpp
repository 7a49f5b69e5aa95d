#include "ops/pool.h"

#include "base/load_budget.h"
#include "kernels/integer_pool.h"
#include "ops/checks.h"

namespace lanewise::ops {
namespace {

size_t mostTapsOnInput(const kernels::Window& window) {
  const auto along = [](const kernels::WindowAxis& axis) {
    return std::min(axis.kernel, axis.input);
  };
  return along(window.depth) * along(window.height) * along(window.width);
}

}  // namespace

DType Pool::inferType(Inputs inputs) const {
  const DType dtype = inputs[0].dtype;
  // float32 holds these exactly, and a maximum is one of its inputs.
  if (pooling == Pooling::Max && isInteger(dtype) && sizeOf(dtype) <= 2) return dtype;
  return requireFloat32Kernel(dtype);
}

void Pool::infer(Inputs inputs, Outputs outputs) const {
  outputs[0].setDims(slideOver(window, inputs[0].dims, Dims(std::from_range, kernel)));
}

void Pool::prepare(Planner& plan) const {
  const Shape image = plan.inputs[0].shape();
  const size_t channels = image.back();
  const kernels::Window bound =
      bindWindow(window, image, plan.outputs[0].shape(), Dims(std::from_range, kernel));
  LoadBudget::spendOperations(plan.outputs[0].size(), mostTapsOnInput(bound));
  if (const DType dtype = plan.inputs[0].dtype; dtype == DType::Int8 || dtype == DType::Uint8) {
    plan.reserveWorkspace(kernels::maxPoolWorkspaceBytes(bound, channels));
    return plan.add(bound.outputLines(), [=](const Frame& frame, Range lines) {
      kernels::maxPoolBytes(
          bound, channels, {frame.at<uint8_t>(Planner::input(0)), dtype == DType::Int8},
          frame.at<uint8_t>(Planner::output()), reinterpret_cast<uint8_t*>(frame.workspace), lines);
    });
  }
  const Slot input = plan.inputAs(0, DType::Float32);
  const Slot output = plan.outputAs(DType::Float32);
  plan.reserveWorkspace(kernels::poolWorkspaceBytes(bound));
  plan.add(bound.outputLines(), [=, this](const Frame& frame, Range lines) {
    kernels::pool(pooling, bound, channels, frame.at<float>(input), frame.at<float>(output),
                  frame.workspace, lines);
  });
}

}  // namespace lanewise::ops
