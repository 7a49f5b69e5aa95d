#pragma once

#include <map>
#include <unordered_map>

#include "formats/tflite/model_file.h"
#include "tensor/tensor.h"

namespace lanewise::tflite {

/// What lasts from one run to the next: resource variables, and the tensors in which recurrent
/// operators keep their state. A variable's slot is its place in this list.
class Variables {
 public:
  explicit Variables(const ModelFile& file);

  size_t count() const { return declarations_.size(); }
  /// A tensor of the file that has the variable's type and shape.
  const schema::Tensor& declaration(size_t slot) const { return *declarations_[slot]; }
  /// What it holds until something is assigned to it.
  Tensor zeros(size_t slot) const;

  /// Of the variable that a VAR_HANDLE names. It is `count()` if nothing declares its type.
  size_t slotOf(const schema::Operator& handle) const;
  /// Of a tensor that is marked as a variable.
  size_t slotOf(const schema::Tensor& tensor) const { return slotsByTensor_.at(&tensor); }

 private:
  void findResources(const ModelFile& file, const schema::SubGraph& subgraph);

  std::vector<const schema::Tensor*> declarations_;
  std::map<std::string, size_t> slotsByName_;
  std::unordered_map<const schema::Tensor*, size_t> slotsByTensor_;
};

}  // namespace lanewise::tflite
