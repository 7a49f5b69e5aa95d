#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/dim.h"
#include "tensor/tensor.h"

namespace lanewise {

/// What is known of a tensor so far: at least its dtype, and at most everything. Of a sequence of
/// tensors, it is what they all have in common. An optional is its value, or has none.
struct TensorInfo {
  DType dtype = DType::Float32;
  /// `dims` means nothing without this.
  bool ranked = false;
  bool isSequence = false;
  /// Known at load to hold no tensor, so it agrees with any shape.
  bool isVacant = false;
  /// The elements, once they exist. `storage` owns them, unless they lie in a model's arena.
  std::byte* data = nullptr;
  /// It is long, so what every pass reads stands in front of it, on one cache line.
  Dims dims;
  AnnotationsPtr annotations;
  std::shared_ptr<Storage> storage;
  /// For a short integer tensor without data, what its elements are in terms of symbols.
  std::vector<Dim> symbolicElements;
  /// The tensors of a sequence, once they exist.
  std::shared_ptr<std::vector<Tensor>> items;

  TensorInfo() = default;
  explicit TensorInfo(const Tensor& tensor);
  // Out of line, or every use would carry its own counting of references.
  TensorInfo(const TensorInfo&);
  TensorInfo(TensorInfo&&) noexcept;
  TensorInfo& operator=(const TensorInfo&);
  TensorInfo& operator=(TensorInfo&&) noexcept;
  ~TensorInfo();

  /// In a run, only an absent optional has none.
  bool hasValue() const { return data || items; }
  size_t rank() const { return dims.size(); }
  void setDims(const Dims& known);
  void setStorage(std::shared_ptr<Storage> elements);

  /// Whether every dimension is a number. `shape`, `size` and `bytes` need that.
  bool isConcrete() const;
  Shape shape() const { return toShape(dims); }
  size_t size() const { return elementCount(shape()); }
  size_t bytes() const;
  /// Needs `storage`.
  Tensor tensor() const { return {dtype, shape(), annotations, storage}; }

  /// The elements of an integer tensor, if they exist.
  std::optional<std::vector<int64_t>> integers() const;
  /// The elements of a real tensor, if they exist.
  std::optional<std::vector<double>> numbers() const;
  /// The elements of a tensor that holds a shape, each as far as it is known. Nothing if not even
  /// their count is.
  std::optional<Dims> elementsAsDims() const;
};

/// What holds of a value that is either of these, short of its elements.
TensorInfo eitherOf(const TensorInfo& a, const TensorInfo& b);

/// As in `float32 [?, 3]`.
void appendTo(std::string& text, const TensorInfo& info);

}  // namespace lanewise
