#include "ops/quantize.h"

#include <cmath>

#include "ops/checks.h"

namespace lanewise::ops {
namespace {

/// The data as runs of elements, each of which has one scale or a list of adjacent ones.
class Runs {
 public:
  Runs(Planner& plan, const Scaling& op)
      : scales_(plan.inputAs(1, DType::Float32)), zeroPoints_(zeroPointsOf(plan)) {
    if (plan.inputs[1].size() == 1) {
      split_ = {1, 1, plan.inputs[0].size()};
    } else {
      split_ = splitAt(plan.inputs[0].shape(), resolveAxis(op.axis, plan.inputs[0].rank()));
      blockSize_ = std::min<uint64_t>(op.blockSize, split_.length);
    }
  }

  static constexpr size_t kUnitSize = 4096;

  size_t total() const { return split_.outer * split_.length * split_.inner; }
  size_t units() const { return divideUp(total(), kUnitSize); }

  /// Calls `visit(first, count, scaling)` for each run in these units.
  void forEach(const Frame& frame, Range units, const auto& visit) const {
    const Range elements = units.scaled(kUnitSize, total());
    for (size_t at = elements.begin; at < elements.end;) {
      const auto [parameter, length, repeats] = runFrom(at);
      const size_t count = std::min(length, elements.end - at);
      visit(at, count,
            kernels::RowScaling{frame.at<float>(scales_) + parameter,
                                frame.at<float>(zeroPoints_) + parameter, repeats});
      at += count;
    }
  }

 private:
  struct Run {
    size_t parameter;
    size_t length;
    bool repeats;
  };

  static Slot zeroPointsOf(Planner& plan) {
    if (plan.inputs.optional(2)) return plan.inputAs(2, DType::Float32);
    const size_t count = plan.inputs[1].size();
    const Slot zeros = plan.scratch(count, sizeof(float));
    plan.add(1, [=](const Frame& frame, Range) { std::fill_n(frame.at<float>(zeros), count, 0); });
    return zeros;
  }

  Run runFrom(size_t element) const {
    const auto [outer, length, inner] = split_;
    const size_t within = element % inner;
    const size_t index = element / inner % length;
    if (blockSize_ == 0) {
      return inner > 1 ? Run{index, inner - within, true} : Run{index, length - index, false};
    }
    const size_t block =
        element / inner / length * divideUp(length, blockSize_) + index / blockSize_;
    if (inner > 1) return {block * inner + within, inner - within, false};
    return {block, std::min(blockSize_ - index % blockSize_, length - index), true};
  }

  Slot scales_;
  Slot zeroPoints_;
  AxisSplit split_{};
  size_t blockSize_ = 0;
};

kernels::StoredRange rangeOf(DType dtype) {
  // A narrow float saturates, or not, as it is converted.
  if (isFloat(dtype)) return {-INFINITY, INFINITY};
  const float count = std::ldexp(1.F, static_cast<int>(bitsOf(dtype)));
  if (kindOf(dtype) == DTypeKind::Unsigned) return {0, count - 1};
  return {-count / 2, count / 2 - 1};
}

}  // namespace

DType Scaling::inferType(Inputs inputs) const {
  requireReal(inputs[0].dtype);
  requireReal(inputs[1].dtype);
  if (const TensorInfo* zeroPoint = inputs.optional(2)) requireReal(zeroPoint->dtype);
  return requireReal(to);
}

void Scaling::infer(Inputs inputs, Outputs outputs) const {
  const Dims& dims = inputs[0].dims;
  const Dims& scales = inputs[1].dims;
  outputs[0].setDims(dims);
  const TensorInfo* zeroPoint = inputs.optional(2);
  if (zeroPoint && product(zeroPoint->dims).conflictsWith(product(scales))) {
    fail(ErrorCode::ShapeMismatch, "the zero point ", *zeroPoint, " does not match the scale ",
         inputs[1]);
  }
  if (blockSize < 0) fail(ErrorCode::InvalidArgument, "the block size ", blockSize, " is negative");
  if (!product(scales).conflictsWith(1)) return;

  const size_t along = resolveAxis(axis, dims.size());
  Dims expected{dims[along]};
  if (blockSize > 0) {
    expected = dims;
    if (dims[along].isNumber()) {
      expected[along] = divideUp(toSize(dims[along]), std::min<uint64_t>(blockSize, kMaxSize));
    } else {
      expected[along] = Dim();
    }
  }
  if (!dimsAgree(scales, expected)) {
    fail(ErrorCode::ShapeMismatch, "expected one scale or ", expected, " for axis ", axis, " of ",
         dims, ", got ", scales);
  }
}

void Quantize::prepare(Planner& plan) const {
  const Slot source = plan.inputAs(0, DType::Float32);
  const Runs runs(plan, *this);
  const kernels::StoredType type{to, rangeOf(to), ties, saturate};
  plan.add(runs.units(), [=, this](const Frame& frame, Range units) {
    runs.forEach(frame, units, [&](size_t first, size_t count, kernels::RowScaling scaling) {
      kernels::quantize(frame.at<float>(source) + first, scaling, type,
                        frame.outputs[0].data + first * sizeOf(to), count);
    });
  });
}

void Dequantize::prepare(Planner& plan) const {
  const DType from = plan.inputs[0].dtype;
  const Runs runs(plan, *this);
  const Slot target = plan.outputAs(DType::Float32);
  plan.add(runs.units(), [=](const Frame& frame, Range units) {
    runs.forEach(frame, units, [&](size_t first, size_t count, kernels::RowScaling scaling) {
      kernels::dequantize(from, frame.inputs[0].data + first * sizeOf(from), scaling,
                          frame.at<float>(target) + first, count);
    });
  });
}

DType FitQuantization::inferType(Inputs inputs) const {
  requireFloat32Kernel(inputs[0].dtype);
  return DType::Float32;
}

void FitQuantization::infer(Inputs /*inputs*/, Outputs outputs) const {
  for (TensorInfo& output : outputs) output.setDims({});
}

void FitQuantization::prepare(Planner& plan) const {
  const Slot source = plan.inputAs(0, DType::Float32);
  plan.add(1, [source, count = plan.inputs[0].size()](const Frame& frame, Range) {
    const auto [scale, zeroPoint] = kernels::fitBytes(frame.at<float>(source), count);
    *frame.at<float>(Planner::output(0)) = scale;
    *frame.at<float>(Planner::output(1)) = zeroPoint;
  });
}

}  // namespace lanewise::ops
