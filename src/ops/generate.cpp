#include "ops/generate.h"

#include <cmath>

#include "graph/trace.h"
#include "kernels/convert.h"
#include "ops/checks.h"
#include "ops/strided.h"

namespace lanewise::ops {
namespace {

[[noreturn]] void refuseRange() {
  fail(ErrorCode::InvalidArgument, "expected finite bounds and a step other than 0");
}

Dim clampedCount(double count) { return static_cast<int64_t>(std::clamp(count, 0.0, 0x1p62)); }

Dim countOfFloats(Inputs inputs) {
  const auto number = [&](size_t index) { return inputs[index].numbers().value()[0]; };
  double steps = (number(1) - number(0)) / number(2);
  // In its own precision, 0 to 0.3 by 0.1 is three steps and not a hair more.
  if (inputs[0].dtype != DType::Float64) steps = static_cast<float>(steps);
  if (!std::isfinite(steps)) refuseRange();
  return clampedCount(std::ceil(steps));
}

Dim countOfIntegers(Inputs inputs) {
  const auto integer = [&](size_t index) { return inputs[index].integers().value()[0]; };
  const bool isSigned = inputs[0].dtype != DType::Uint64;
  const bool falls = isSigned && integer(2) < 0;
  const auto low = static_cast<uint64_t>(integer(falls ? 1 : 0));
  const auto high = static_cast<uint64_t>(integer(falls ? 0 : 1));
  const auto step = static_cast<uint64_t>(falls ? -integer(2) : integer(2));
  if (step == 0) refuseRange();
  if (isSigned ? static_cast<int64_t>(high) <= static_cast<int64_t>(low) : high <= low) return 0;
  const uint64_t count = (high - low - 1) / step + 1;
  return clampedCount(static_cast<double>(count));
}

/// Element `i` is `start + i * step`, computed as `T`, which is `dtype`.
template <class T>
void planSequence(Planner& plan, DType dtype, T start, T step) {
  const DType outputType = plan.outputs[0].dtype;
  plan.add(plan.outputs[0].size(), [=](const Frame& frame, Range range) {
    std::array<T, 256> block{};
    for (size_t first = range.begin; first < range.end; first += block.size()) {
      const size_t count = std::min(block.size(), range.end - first);
      for (size_t at = 0; at < count; ++at) block[at] = start + static_cast<T>(first + at) * step;
      kernels::convert(dtype, block.data(), outputType,
                       frame.outputs[0].data + first * sizeOf(outputType), count);
    }
  });
}

}  // namespace

Dims ShapeOf::reported(const Dims& dims) const {
  const int64_t rank = dims.size();
  const auto place = [&](int64_t axis) {
    return toSize(std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  return dims.slice(place(start), std::max(place(start), place(end)));
}

void ShapeOf::infer(Inputs inputs, Outputs outputs) const {
  const Dims dims = reported(inputs[0].dims);
  outputs[0].setDims({dims.size()});
  outputs[0].symbolicElements.assign_range(dims);
}

void ShapeOf::prepare(Planner& plan) const {
  plan.add(1, [dims = reported(plan.inputs[0].dims)](const Frame& frame, Range /*units*/) {
    std::ranges::transform(dims, frame.at<int64_t>(Planner::output()), &Dim::number);
  });
}

void ConstantOfShape::infer(Inputs inputs, Outputs outputs) const {
  requireOneElement(inputs[0]);
  if (const auto dims = inputs[1].elementsAsDims()) outputs[0].setDims(*dims);
}

void ConstantOfShape::prepare(Planner& plan) const {
  planStridedCopy(plan, {plan.outputs[0].size()}, {0});
}

DType Arange::inferType(Inputs inputs) const {
  const DType dtype = commonType(inputs);
  return isFloat(dtype) ? dtype : requireInteger(dtype);
}

void Arange::infer(Inputs inputs, Outputs outputs) const {
  for (const TensorInfo* input : inputs) requireOneElement(*input);
  Dim count;
  if (std::ranges::all_of(inputs, &TensorInfo::data)) {
    count = isFloat(inputs[0].dtype) ? countOfFloats(inputs) : countOfIntegers(inputs);
  } else if (tracedElements(inputs[0]) == std::vector<Dim>{0} &&
             tracedElements(inputs[2]) == std::vector<Dim>{1}) {
    for (const Dim limit : tracedElements(inputs[1])) count = limit.isLength() ? limit : Dim();
  }
  outputs[0].setDims({count});
}

void Arange::prepare(Planner& plan) const {
  const TensorInfo& start = plan.inputs[0];
  const TensorInfo& step = plan.inputs[2];
  if (isFloat(start.dtype)) {
    return planSequence(plan, DType::Float64, start.numbers().value()[0],
                        step.numbers().value()[0]);
  }
  planSequence(plan, DType::Int64, start.integers().value()[0], step.integers().value()[0]);
}

}  // namespace lanewise::ops
