#include "ops/sample.h"

#include "base/load_budget.h"
#include "ops/checks.h"
#include "ops/window.h"

namespace lanewise::ops {
namespace {

/// The float32 operands of both operators.
struct Operands {
  Slot images;
  Slot places;
  Slot output;
  /// Of one image.
  Shape shape;
  size_t imageSize;

  explicit Operands(Planner& plan)
      : images(plan.inputAs(0, DType::Float32)),
        places(plan.inputAs(1, DType::Float32)),
        output(plan.outputAs(DType::Float32)),
        shape(plan.inputs[0].shape().slice(1, plan.inputs[0].rank())),
        imageSize(elementCount(shape)) {}

  const float* image(const Frame& frame, size_t index) const {
    return frame.at<float>(images) + index * imageSize;
  }
};

}  // namespace

DType Sample::inferType(Inputs inputs) const {
  requireFloat(inputs[1].dtype);
  return requireFloat32Kernel(inputs[0].dtype);
}

void Sample::infer(Inputs inputs, Outputs outputs) const {
  const Dims& images = inputs[0].dims;
  const size_t rank = spatialDims(images).size();
  Dims dims = inputs[1].dims;
  if (dims.size() < 2 || dims[0].conflictsWith(images[0]) || dims.back().conflictsWith(rank)) {
    fail(ErrorCode::ShapeMismatch, "expected points of [", images[0], ", ..., ", rank, "], got ",
         dims);
  }
  dims.back() = images.back();
  outputs[0].setDims(dims);
}

void Sample::prepare(Planner& plan) const {
  const Operands operands(plan);
  const size_t channels = operands.shape.back();
  const size_t points = plan.outputs[0].size() / channels;
  const size_t perImage = points / plan.inputs[0].shape()[0];
  plan.add(points, [=, this](const Frame& frame, Range units) {
    forEachRow(units, perImage, [&](size_t image, Range range) {
      const size_t first = image * perImage + range.begin;
      kernels::samplePoints(*this, operands.shape, operands.image(frame, image),
                            frame.at<float>(operands.places) + first * (operands.shape.size() - 1),
                            frame.at<float>(operands.output) + first * channels, range.size());
    });
  });
}

DType PoolRegions::inferType(Inputs inputs) const {
  requireInteger(inputs[2].dtype);
  return requireFloat32Kernel(commonType(inputs, {0, 2}));
}

void PoolRegions::infer(Inputs inputs, Outputs outputs) const {
  const Dims& boxes = inputs[1].dims;
  if (inputs[0].rank() != 4 || boxes.size() != 2 || boxes[1].conflictsWith(4) ||
      inputs[2].rank() != 1 || inputs[2].dims[0].conflictsWith(boxes[0])) {
    fail(ErrorCode::ShapeMismatch, "expected boxes [count, 4] and indices [count], got ", boxes,
         " and ", inputs[2].dims);
  }
  outputs[0].setDims({boxes[0], height, width, inputs[0].dims.back()});
}

void PoolRegions::prepare(Planner& plan) const {
  const Operands operands(plan);
  const Slot owners = plan.inputAs(2, DType::Int64);
  const size_t images = plan.inputs[0].shape()[0];
  const size_t boxes = plan.inputs[2].size();
  const size_t regionSize = plan.outputs[0].size() / boxes;
  LoadBudget::spendOperations(boxes, operands.imageSize);
  plan.add(boxes, [=, this](const Frame& frame, Range range) {
    for (size_t box = range.begin; box < range.end; ++box) {
      const size_t image = checkedIndex(frame.at<int64_t>(owners)[box], images);
      kernels::poolRegion(*this, operands.shape, operands.image(frame, image),
                          frame.at<float>(operands.places) + 4 * box,
                          frame.at<float>(operands.output) + box * regionSize);
    }
  });
}

}  // namespace lanewise::ops
