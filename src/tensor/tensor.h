#pragma once

#include <memory>
#include <span>

#include "tensor/annotations.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"
#include "tensor/storage.h"

namespace lanewise {

/// A dense, row-major array. Copies share their storage; `clone` does not.
class Tensor {
 public:
  /// The elements start uninitialised.
  Tensor(DType dtype, const Shape& shape, AnnotationsPtr annotations = nullptr);
  Tensor(DType dtype, const Shape& shape, AnnotationsPtr annotations,
         std::shared_ptr<Storage> storage);
  // Out of line, or every use would carry its own counting of references.
  Tensor(const Tensor&);
  Tensor(Tensor&&) noexcept;
  Tensor& operator=(const Tensor&);
  Tensor& operator=(Tensor&&) noexcept;
  ~Tensor();

  /// A copy of `bytes`, which holds every element.
  static Tensor copyOf(DType dtype, const Shape& shape, const void* bytes,
                       AnnotationsPtr annotations = nullptr);
  static Tensor vectorOf(std::span<const int64_t> values);
  static Tensor vectorOf(std::span<const float> values);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  size_t size() const { return size_; }
  const AnnotationsPtr& annotations() const { return annotations_; }
  const std::shared_ptr<Storage>& storage() const { return storage_; }

  std::span<std::byte> bytes() const { return {storage_->data(), size_ * sizeOf(dtype_)}; }
  template <class T>
  std::span<T> elements() const {
    return {reinterpret_cast<T*>(storage_->data()), bytes().size() / sizeof(T)};
  }

  /// A deep copy with every attribute.
  Tensor clone() const { return copyOf(dtype_, shape_, storage_->data(), annotations_); }

 private:
  DType dtype_;
  Shape shape_;
  size_t size_;
  AnnotationsPtr annotations_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace lanewise
