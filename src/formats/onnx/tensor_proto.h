#pragma once

#include <set>
#include <string>

#include "formats/onnx/message.h"

namespace lanewise::onnx {

/// From `TensorProto.DataType`.
DType toDType(int64_t code);

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

/// A `TensorProto` or a `SparseTensorProto`, not read yet.
struct TensorMessage {
  Message message;
  bool isSparse = false;
};

/// A sparse tensor comes back dense.
NamedTensor parseTensor(const TensorMessage& tensor);

/// Adds the locations of the tensor's data, if that is outside the model's file.
void listExternalFiles(const TensorMessage& tensor, std::set<std::string>& locations);

Tensor stringTensor(const Shape& shape, std::span<const std::string> strings);

}  // namespace lanewise::onnx
