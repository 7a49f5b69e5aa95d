#include "ops/top_k.h"

#include "kernels/sort.h"
#include "ops/checks.h"

namespace lanewise::ops {

DType TopK::inferType(Inputs inputs) const {
  requireReal(inputs[0].dtype);
  return DType::Int64;
}

void TopK::infer(Inputs inputs, Outputs outputs) const {
  Dims dims = inputs[0].dims;
  Dim& length = dims[resolveAxis(axis, dims.size())];
  if (const TensorInfo* k = inputs.optional(1)) {
    requireOneElement(*k);
    const auto listed = k->integers();
    if (listed &&
        (listed->front() < 0 || (length.isNumber() && listed->front() > length.number()))) {
      fail(ErrorCode::InvalidArgument, "cannot take ", listed->front(), " elements from axis ",
           axis, " of ", inputs[0].dims);
    }
    length = listed ? listed->front() : Dim();
  }
  outputs[0].setDims(dims);
}

void TopK::prepare(Planner& plan) const {
  const TensorInfo& x = plan.inputs[0];
  const DType hub = hubOf(x.dtype);
  const size_t index = resolveAxis(axis, x.rank());
  const AxisSplit shape = splitAt(x.shape(), index);
  const size_t k = toSize(plan.outputs[0].dims[index]);
  const Slot input = plan.inputAs(0, hub);
  plan.reserveWorkspace(checkedMultiply(shape.length, sizeof(kernels::Ranked)));
  plan.add(shape.outer * shape.inner, [=, this](const Frame& frame, Range units) {
    const std::span ranks(reinterpret_cast<kernels::Ranked*>(frame.workspace), shape.length);
    for (size_t unit = units.begin; unit < units.end; ++unit) {
      const size_t column = unit % shape.inner;
      const size_t first = (unit - column) * shape.length + column;
      kernels::rank(hub, frame.at(input) + first * sizeOf(hub), shape.inner, largest, k, ranks);
      int64_t* indices = frame.at<int64_t>(Planner::output()) + (unit - column) * k + column;
      for (size_t place = 0; place < k; ++place) indices[place * shape.inner] = ranks[place].index;
    }
  });
}

}  // namespace lanewise::ops
