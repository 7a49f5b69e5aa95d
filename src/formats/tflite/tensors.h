#pragma once

#include "formats/tflite/model_file.h"
#include "graph/graph.h"

// What the file says of one tensor, in the core's terms.
namespace lanewise::tflite {

/// Integers of fewer than eight bits are widened to eight.
DType dtypeOf(const schema::Tensor& tensor);
bool isNarrow(const schema::Tensor& tensor);
/// Whether it stands for a variable or a table, and holds no elements.
bool isResource(const schema::Tensor& tensor);

Shape shapeOf(const schema::Tensor& tensor);
/// With the dimensions that may change left open.
std::vector<DeclaredDim> declaredShape(const schema::Tensor& tensor);

/// Nothing for a tensor that is not quantised, or is so in blocks.
std::optional<Quantization> quantizationOf(const schema::Tensor& tensor);

/// Reads the elements of constants, dense and unpacked. Tensors that name one buffer, as those of
/// two signatures do, share one copy of it.
class Constants {
 public:
  explicit Constants(const ModelFile& file) : file_(file), byBuffer_(file.bufferCount()) {}

  Tensor read(const schema::Tensor& tensor);

 private:
  const ModelFile& file_;
  std::vector<std::optional<Tensor>> byBuffer_;
};

}  // namespace lanewise::tflite
