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

Tensor densify(const Tensor& stored, std::span<const size_t> places, const Shape& shape) {
  Tensor dense(stored.dtype(), shape);
  std::ranges::fill(dense.bytes(), std::byte{0});
  const size_t width = sizeOf(dense.dtype());
  for (size_t at = 0; at < places.size(); ++at) {
    std::copy_n(&stored.bytes()[at * width], width, &dense.bytes()[places[at] * width]);
  }
  if (dense.dtype() == DType::String) dense.storage()->adoptStrings();
  return dense;
}

size_t checkedIndex(int64_t index, size_t count, std::string_view what) {
  if (index < 0 || std::cmp_greater_equal(index, count)) {
    fail(ErrorCode::InvalidModel, what, " ", index, " does not exist");
  }
  return static_cast<size_t>(index);
}

void failCutShort() {
  fail(ErrorCode::InvalidModel, "the model's file is cut short or damaged; download it again");
}

}  // namespace lanewise
