#pragma once

#include <string>

#include "formats/onnx/message.h"

namespace lanewise::onnx {

/// From `TensorProto.DataType`.
DType toDType(int64_t code);

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

NamedTensor parseTensor(Message message);

Tensor stringTensor(const Shape& shape, std::span<const std::string> strings);

}  // namespace lanewise::onnx
