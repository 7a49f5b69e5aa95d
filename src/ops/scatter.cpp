#include "ops/scatter.h"

#include <cstring>

#include "kernels/pointwise.h"
#include "kernels/strided.h"
#include "ops/checks.h"
#include "ops/gather.h"

namespace lanewise::ops {
namespace {

/// Where updates go. Each is a run of elements that some coordinates, and its own place among the
/// indices, lead to.
struct Targets {
  /// One entry for each update.
  Shape grid;
  Strides gridStrides;
  /// Of the axes that the coordinates run along.
  Shape lengths;
  Strides steps;
  size_t run = 1;

  Targets(const Shape& data, const Shape& indices, std::optional<int64_t> axis) : grid(indices) {
    const Strides strides = contiguousStrides(data);
    if (axis) {
      const size_t index = resolveAxis(*axis, data.size());
      gridStrides = strides;
      lengths = {data[index]};
      steps = {std::exchange(gridStrides[index], 0)};
      return;
    }
    lengths = data.slice(0, grid.pop_back());
    steps = strides;
    run = elementCount(data.slice(lengths.size(), data.size()));
    grid = {elementCount(grid)};
    gridStrides = {0};
  }

  size_t locate(const int64_t* indices, size_t update) const {
    size_t element = kernels::offsetOf(update, grid, gridStrides);
    for (size_t axis = 0; axis < lengths.size(); ++axis) {
      element += checkedIndex(indices[update * lengths.size() + axis], lengths[axis]) * steps[axis];
    }
    return element;
  }
};

}  // namespace

DType Scatter::inferType(Inputs inputs) const {
  requireIndices(inputs[1].dtype);
  const DType dtype = inputs[0].dtype;
  if (inputs[2].dtype != dtype) {
    fail(ErrorCode::TypeMismatch, "expected updates of ", dtype, ", got ", inputs[2].dtype);
  }
  return reduction ? requireReal(dtype) : dtype;
}

void Scatter::infer(Inputs inputs, Outputs outputs) const {
  // The updates have the shape that the matching gather would give.
  TensorInfo gathered;
  (axis ? make<GatherElements>({*axis}) : make<GatherNd>({}))->infer(inputs, {&gathered, 1});
  if (gathered.ranked) requireDims(&inputs[2], "updates", gathered.dims);
  outputs[0].setDims(inputs[0].dims);
}

void Scatter::prepare(Planner& plan) const {
  const DType dtype = reduction ? hubOf(plan.inputs[0].dtype) : plan.inputs[0].dtype;
  const size_t size = sizeOf(dtype);
  const Targets targets(plan.inputs[0].shape(), plan.inputs[1].shape(), axis);
  const Slot data = plan.inputAs(0, dtype);
  const Slot indices = plan.inputAs(1, DType::Int64);
  const Slot updates = plan.inputAs(2, dtype);
  const Slot output = plan.outputAs(dtype);
  plan.add(plan.outputs[0].size(), [=](const Frame& frame, Range range) {
    std::memcpy(frame.at(output) + range.begin * size, frame.at(data) + range.begin * size,
                range.size() * size);
  });
  // One unit, because updates may share a place.
  plan.add(1, [=, this](const Frame& frame, Range /*units*/) {
    const auto* given = frame.at<int64_t>(indices);
    const std::byte* update = frame.at(updates);
    std::byte* elements = frame.at(output);
    const size_t count = elementCount(targets.grid);
    for (size_t index = 0; index < count; ++index, update += targets.run * size) {
      std::byte* place = elements + targets.locate(given, index) * size;
      if (reduction) {
        const kernels::ChainStep step{*reduction};
        const kernels::RowOperand operand{update};
        kernels::runChain({&step, 1}, dtype, {place}, &operand, place, targets.run);
      } else {
        std::memcpy(place, update, targets.run * size);
      }
    }
  });
}

}  // namespace lanewise::ops
