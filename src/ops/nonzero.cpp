#include "ops/nonzero.h"

#include "base/error.h"

namespace lanewise::ops {

DType NonZero::inferType(Inputs inputs) const {
  if (inputs[0].dtype != DType::Bool) {
    fail(ErrorCode::TypeMismatch, "expected bool, got ", inputs[0].dtype);
  }
  return DType::Int64;
}

void NonZero::infer(Inputs inputs, Outputs outputs) const {
  const TensorInfo& x = inputs[0];
  Dim count;
  if (x.data) count = x.size() - std::count(x.data, x.data + x.size(), std::byte{0});
  outputs[0].setDims({x.rank(), count});
}

void NonZero::prepare(Planner& plan) const {
  const Shape shape = plan.inputs[0].shape();
  const size_t count = plan.outputs[0].shape()[1];
  plan.add(1, [=](const Frame& frame, Range /*units*/) {
    const std::byte* flags = frame.inputs[0].data;
    auto* coordinates = frame.at<int64_t>(Planner::output());
    for (size_t element = 0, found = 0; found < count; ++element) {
      if (flags[element] == std::byte{0}) continue;
      for (size_t axis = shape.size(), rest = element; axis-- > 0; rest /= shape[axis]) {
        coordinates[axis * count + found] = rest % shape[axis];
      }
      ++found;
    }
  });
}

}  // namespace lanewise::ops
