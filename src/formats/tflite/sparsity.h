#pragma once

#include "formats/tflite/model_file.h"
#include "tensor/shape.h"

namespace lanewise::tflite {

/// For each element that a sparse tensor stores, its index in the dense tensor of `shape`.
std::vector<size_t> placesOfStored(const schema::Sparsity& sparsity, const Shape& shape);

}  // namespace lanewise::tflite
