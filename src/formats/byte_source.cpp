#include "formats/byte_source.h"

#include "base/error.h"
#include "tensor/narrow.h"

namespace lanewise {

size_t storedBytes(DType dtype, const Shape& shape) {
  const size_t count = elementCount(shape);
  return isNarrow(dtype) ? packedBytes(dtype, count) : checkedMultiply(count, sizeOf(dtype));
}

Tensor readTensor(const ByteSource& source, Range bytes, DType dtype, const Shape& shape) {
  if (dtype == DType::String || bytes.size() != storedBytes(dtype, shape)) {
    fail(ErrorCode::InvalidModel, bytes.size(), " bytes do not fit ", dtype, " ", shape);
  }
  Tensor tensor(dtype, shape);
  source.read(bytes.begin, tensor.bytes().first(bytes.size()));
  if (isNarrow(dtype)) unpack(dtype, tensor.bytes().data(), tensor.bytes().data(), tensor.size());
  if (dtype == DType::Bool) {
    for (uint8_t& flag : tensor.elements<uint8_t>()) flag = flag != 0 ? 1 : 0;
  }
  return tensor;
}

void failCutShort() {
  fail(ErrorCode::InvalidModel, "the model's file is cut short or damaged; download it again");
}

}  // namespace lanewise
