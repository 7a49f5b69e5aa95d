#include "tensor/tensor.h"

#include <algorithm>

namespace lanewise {

Tensor::Tensor(DType dtype, const Shape& shape, AnnotationsPtr annotations)
    : Tensor(dtype, shape, std::move(annotations), Storage::allocate(dtype, elementCount(shape))) {}

Tensor::Tensor(DType dtype, const Shape& shape, AnnotationsPtr annotations,
               std::shared_ptr<Storage> storage)
    : dtype_(dtype),
      shape_(shape),
      size_(elementCount(shape)),
      annotations_(std::move(annotations)),
      storage_(std::move(storage)) {}

Tensor::Tensor(const Tensor&) = default;
Tensor::Tensor(Tensor&&) noexcept = default;
Tensor& Tensor::operator=(const Tensor&) = default;
Tensor& Tensor::operator=(Tensor&&) noexcept = default;
Tensor::~Tensor() = default;

Tensor Tensor::copyOf(DType dtype, const Shape& shape, const void* bytes,
                      AnnotationsPtr annotations) {
  Tensor copy(dtype, shape, std::move(annotations));
  std::copy_n(static_cast<const std::byte*>(bytes), copy.bytes().size(), copy.bytes().data());
  if (dtype == DType::String) copy.storage_->adoptStrings();
  return copy;
}

Tensor Tensor::vectorOf(std::span<const int64_t> values) {
  return copyOf(DType::Int64, {values.size()}, values.data());
}

Tensor Tensor::vectorOf(std::span<const float> values) {
  return copyOf(DType::Float32, {values.size()}, values.data());
}

}  // namespace lanewise
