#include "ops/bitcast.h"

#include <cstring>

#include "base/error.h"

namespace lanewise::ops {

DType Bitcast::inferType(Inputs inputs) const {
  const DType from = inputs[0].dtype;
  // Most bytes are no valid bool, and no valid string.
  if (from == DType::String || to == DType::String || (to == DType::Bool && from != to)) {
    fail(ErrorCode::TypeMismatch, "cannot read the bits of ", from, " as ", to);
  }
  return to;
}

void Bitcast::infer(Inputs inputs, Outputs outputs) const {
  const size_t from = sizeOf(inputs[0].dtype);
  Dims dims = inputs[0].dims;
  if (from > sizeOf(to)) dims.push_back(from / sizeOf(to));
  if (from < sizeOf(to) && (dims.empty() || dims.pop_back().conflictsWith(sizeOf(to) / from))) {
    fail(ErrorCode::ShapeMismatch, "expected a last axis of ", sizeOf(to) / from, " to make ", to,
         " of, got ", inputs[0]);
  }
  outputs[0].setDims(dims);
}

void Bitcast::prepare(Planner& plan) const {
  plan.add(plan.inputs[0].bytes(), [](const Frame& frame, Range bytes) {
    std::memcpy(frame.outputs[0].data + bytes.begin, frame.inputs[0].data + bytes.begin,
                bytes.size());
  });
}

}  // namespace lanewise::ops
