#include "formats/byte_source.h"

#include "base/error.h"

namespace lanewise {

Tensor readTensor(const ByteSource& source, Range bytes, DType dtype, const Shape& shape) {
  if (dtype == DType::String ||
      bytes.size() != checkedMultiply(elementCount(shape), sizeOf(dtype))) {
    fail(ErrorCode::InvalidModel, bytes.size(), " bytes do not fit ", dtype, " ", shape);
  }
  Tensor tensor(dtype, shape);
  source.read(bytes.begin, tensor.bytes());
  if (dtype == DType::Bool) {
    for (uint8_t& flag : tensor.elements<uint8_t>()) flag = flag != 0 ? 1 : 0;
  }
  return tensor;
}

void failCutShort() {
  fail(ErrorCode::InvalidModel, "the model's file is cut short or damaged; download it again");
}

}  // namespace lanewise
