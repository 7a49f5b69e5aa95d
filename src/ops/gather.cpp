#include "ops/gather.h"

#include "kernels/copy.h"
#include "ops/checks.h"
#include "ops/quantized_axis.h"

namespace lanewise::ops {
namespace {

/// Adds a stage that checks the indices, and fills a list with `locate(indices, i)` for each `i`.
Slot planPositions(Planner& plan, size_t count, const auto& locate) {
  const Slot indices = plan.inputAs(1, DType::Int64);
  const Slot positions = plan.scratch(count, sizeof(size_t));
  plan.add(count, [=](const Frame& frame, Range range) {
    const auto* given = frame.at<int64_t>(indices);
    auto* found = frame.at<size_t>(positions);
    for (size_t at = range.begin; at < range.end; ++at) found[at] = locate(given, at);
  });
  return positions;
}

/// Copies the data's items at `positions`, which together fill the output.
void planItemCopy(Planner& plan, Slot positions, size_t count) {
  const size_t itemSize = plan.outputs[0].bytes() / count;
  plan.add(count, [=](const Frame& frame, Range range) {
    kernels::gatherItems(frame.inputs[0].data, frame.at<size_t>(positions) + range.begin,
                         frame.outputs[0].data + range.begin * itemSize, range.size(), itemSize);
  });
}

[[noreturn]] void refuseShapes(Inputs inputs) {
  fail(ErrorCode::ShapeMismatch, "indices of ", inputs[1].dims, " do not fit data of ",
       inputs[0].dims);
}

/// Checks that the data and the indices share their first `count` axes, which is at most `most`.
size_t sharedAxes(Inputs inputs, int64_t count, size_t most) {
  if (count < 0 || std::cmp_greater(count, std::min({most, inputs[0].rank(), inputs[1].rank()}))) {
    refuseShapes(inputs);
  }
  for (size_t axis = 0; std::cmp_less(axis, count); ++axis) {
    if (inputs[0].dims[axis].conflictsWith(inputs[1].dims[axis])) refuseShapes(inputs);
  }
  return static_cast<size_t>(count);
}

void gatherScales(TensorInfo& output, size_t axis, Inputs inputs) {
  const auto quantized = quantizedAxis(output.annotations);
  if (!quantized) return;
  if (*quantized != axis) {
    return moveQuantizedAxis(output, [&](size_t old) {
      return old < axis ? old : old + output.rank() - inputs[0].rank();
    });
  }
  const auto listed = inputs[1].integers();
  if (!listed || inputs[1].rank() != 1) {
    fail(ErrorCode::Unsupported, "along the axis of per-axis quantisation, indices must be a list");
  }
  std::vector<size_t> indices;
  for (const int64_t index : *listed) {
    indices.push_back(checkedIndex(index, inputs[0].shape()[axis]));
  }
  gatherQuantizedAxis(output, axis, indices);
}

}  // namespace

DType Indexing::inferType(Inputs inputs) const {
  requireIndices(inputs[1].dtype);
  return inputs[0].dtype;
}

void Gather::infer(Inputs inputs, Outputs outputs) const {
  const Dims& data = inputs[0].dims;
  const size_t index = resolveAxis(axis, data.size());
  Dims dims = data.slice(0, index);
  dims.append(inputs[1].dims.slice(sharedAxes(inputs, batchDims, index), inputs[1].rank()));
  dims.append(data.slice(index + 1, data.size()));
  outputs[0].setDims(dims);
  gatherScales(outputs[0], index, inputs);
}

void Gather::prepare(Planner& plan) const {
  const Shape shape = plan.inputs[0].shape();
  const AxisSplit data = splitAt(shape, resolveAxis(axis, shape.size()));
  const size_t batches = elementCount(shape.slice(0, toSize(batchDims)));
  const size_t count = plan.inputs[1].size() / batches;
  const size_t itemSize = data.inner * sizeOf(plan.inputs[0].dtype);
  const Slot positions = planPositions(plan, batches * count, [=](const int64_t* given, size_t at) {
    return checkedIndex(given[at], data.length);
  });
  plan.add(data.outer * count, [=](const Frame& frame, Range units) {
    forEachRow(units, count, [&](size_t outer, Range range) {
      const size_t batch = outer / (data.outer / batches);
      kernels::gatherItems(frame.inputs[0].data + outer * data.length * itemSize,
                           frame.at<size_t>(positions) + batch * count + range.begin,
                           frame.outputs[0].data + (outer * count + range.begin) * itemSize,
                           range.size(), itemSize);
    });
  });
}

void GatherElements::infer(Inputs inputs, Outputs outputs) const {
  const Dims& data = inputs[0].dims;
  const Dims& indices = inputs[1].dims;
  if (indices.size() != data.size()) refuseShapes(inputs);
  const size_t index = resolveAxis(axis, data.size());
  for (size_t at = 0; at < data.size(); ++at) {
    if (at != index && indices[at].conflictsWith(data[at]) &&
        indices[at].number() > data[at].number()) {
      refuseShapes(inputs);
    }
  }
  outputs[0].setDims(indices);
}

void GatherElements::prepare(Planner& plan) const {
  const Shape data = plan.inputs[0].shape();
  const Shape shape = plan.inputs[1].shape();
  const size_t index = resolveAxis(axis, data.size());
  Strides strides = contiguousStrides(data);
  const auto step = static_cast<size_t>(std::exchange(strides[index], 0));
  const size_t length = data[index];
  const size_t count = elementCount(shape);
  const auto locate = [=](const int64_t* given, size_t at) {
    return kernels::offsetOf(at, shape, strides) + checkedIndex(given[at], length) * step;
  };
  planItemCopy(plan, planPositions(plan, count, locate), count);
}

void GatherNd::infer(Inputs inputs, Outputs outputs) const {
  const Dims& data = inputs[0].dims;
  Dims dims = inputs[1].dims;
  if (dims.empty()) refuseShapes(inputs);
  const Dim coordinates = dims.pop_back();
  const size_t batch = sharedAxes(inputs, batchDims, dims.size());
  if (!coordinates.isNumber()) return;
  if (batch + toSize(coordinates) > data.size()) refuseShapes(inputs);
  dims.append(data.slice(batch + toSize(coordinates), data.size()));
  outputs[0].setDims(dims);
}

void GatherNd::prepare(Planner& plan) const {
  Shape shape = plan.inputs[1].shape();
  const size_t batch = toSize(batchDims);
  const Shape indexed = plan.inputs[0].shape().slice(batch, batch + shape.pop_back());
  const size_t count = elementCount(shape);
  const size_t perBatch = count / elementCount(shape.slice(0, batch));
  const auto locate = [=](const int64_t* given, size_t at) {
    const int64_t* coordinate = given + at * indexed.size();
    size_t position = at / perBatch;
    for (const size_t length : indexed) {
      position = position * length + checkedIndex(*coordinate++, length);
    }
    return position;
  };
  planItemCopy(plan, planPositions(plan, count, locate), count);
}

}  // namespace lanewise::ops
