#include "ops/pad.h"

#include "ops/checks.h"

namespace lanewise::ops {
namespace {

/// The indices that negative widths leave.
Range keptRange(int64_t length, Pad::Widths widths) {
  const int64_t begin = std::clamp<int64_t>(-widths.before, 0, length);
  return {toSize(begin), toSize(std::clamp(length + widths.after, begin, length))};
}

}  // namespace

DType Pad::inferType(Inputs inputs) const { return commonType(inputs, {0, 2}); }

std::optional<PerAxis<Pad::Widths>> Pad::widths(Inputs inputs) {
  const auto listed = inputs[2].integers();
  const auto axes = namedAxes(inputs.optional(3), inputs[0].rank());
  if (!listed || !axes) return std::nullopt;
  if (listed->size() != 2 * axes->size()) {
    fail(ErrorCode::InvalidArgument, "expected two widths for each of ", axes->size(),
         " axes, got ", *listed);
  }
  for (const int64_t width : *listed) checkedDimension(std::abs(width));
  PerAxis<Widths> all(inputs[0].rank(), {});
  for (size_t index = 0; index < axes->size(); ++index) {
    all[(*axes)[index]] = {(*listed)[index], (*listed)[axes->size() + index]};
  }
  return all;
}

void Pad::infer(Inputs inputs, Outputs outputs) const {
  if (inputs.optional(1)) requireOneElement(inputs[1]);
  const Dims& source = inputs[0].dims;
  Dims dims(source.size(), Dim());
  const auto all = widths(inputs);
  for (size_t axis = 0; all && axis < dims.size(); ++axis) {
    const Widths width = (*all)[axis];
    dims[axis] = source[axis] + (width.before + width.after);
    if (width != Widths() && quantizedAxis(inputs[0].annotations) == axis) {
      fail(ErrorCode::Unsupported,
           "cannot pad the axis of per-axis quantisation; dequantize first");
    }
    if (mode != PadMode::Constant && source[axis].isNumber() && dims[axis] != 0 &&
        keptRange(source[axis].number(), width).size() == 0) {
      fail(ErrorCode::ShapeMismatch, "axis ", axis, " of ", source, " has nothing to repeat");
    }
  }
  outputs[0].setDims(dims);
}

void Pad::prepare(Planner& plan) const {
  const Shape source = plan.inputs[0].shape();
  const Shape target = plan.outputs[0].shape();
  const Strides strides = contiguousStrides(source);
  const PerAxis<Widths> all = widths(plan.inputs).value();
  const size_t size = sizeOf(plan.inputs[0].dtype);

  // Axes after the last padded one move as a whole.
  size_t rank = source.size();
  while (rank > 0 && all[rank - 1] == Widths()) --rank;
  kernels::Padding padding{.mode = mode, .elementSize = size};
  for (size_t axis = 0; axis < rank; ++axis) {
    padding.axes.push_back(
        {.kept = keptRange(source[axis], all[axis]),
         .before = std::min(toSize(std::max<int64_t>(all[axis].before, 0)), target[axis]),
         .outputLength = target[axis],
         .stride = static_cast<size_t>(strides[axis]) * size});
  }
  if (rank == 0) padding.axes.push_back({{0, 1}, 0, 1, plan.inputs[0].bytes()});

  const size_t runs = elementCount(target.slice(0, padding.axes.size() - 1));
  plan.add(runs, [=](const Frame& frame, Range units) {
    static constexpr std::array<std::byte, 16> kZero{};
    const TensorInfo* fill = frame.inputs.optional(1);
    kernels::pad(padding, frame.inputs[0].data, fill ? fill->data : kZero.data(),
                 frame.outputs[0].data, units);
  });
}

}  // namespace lanewise::ops
